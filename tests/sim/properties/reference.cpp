#include "tests/sim/properties/reference.hpp"

#include <algorithm>
#include <cmath>

#include "tests/sim/properties/reference_placement.hpp"

namespace joulesim::reference {
namespace {

constexpr Micros forever = INT64_MAX;

using Line = std::vector<std::size_t>;  // Of jobs.

Micros times(Micros length, double factor) { return std::llround(static_cast<double>(length) * factor); }
double seconds(Micros length) { return static_cast<double>(length) / second; }

struct Run {
  std::size_t job = 0;
  Shares shares;
  Micros expected_end = 0;
  Micros end = 0;
  bool killed = false;
};

struct Reservation {
  std::size_t job = 0;
  Micros start = 0;
};

class Simulator {
 public:
  explicit Simulator(const Site& site) : site_(site), jobs_(site.jobs) {
    for (const Pool& pool : site.pools) {
      for (int i = 0; i < pool.count; ++i) empty_.push_back({&pool, pool.cores, pool.memory, pool.gpus});
    }
    const Micros longest = std::ranges::max(jobs_, {}, &Job::runtime).runtime;
    for (Job& job : jobs_) {
      if (job.limit == none) job.limit = longest;
      if (site.overrun == "extend") job.limit = std::max(job.limit, job.runtime);
    }
    schedule_.jobs.resize(jobs_.size(), {.cores = Shares(empty_.size())});
  }

  Schedule simulate() {
    for (now_ = next_instant(); now_ != forever; now_ = next_instant()) {
      const bool any_ended = std::erase_if(running_, [&](const Run& run) { return run.end == now_; }) > 0;
      for (; arrived_ < jobs_.size() && jobs_[arrived_].submit == now_; ++arrived_) {
        if (fits(jobs_[arrived_], empty_)) waiting_.push_back(arrived_);
      }
      if (site_.backfill == "none") start_in_order();
      if (site_.backfill == "greedy") greedy();
      if (site_.backfill == "easy") easy();
      if (site_.backfill == "conservative") conservative(any_ended);
    }
    add_up_energy();
    return schedule_;
  }

 private:
  [[nodiscard]] Micros next_instant() const {
    Micros next = arrived_ < jobs_.size() ? jobs_[arrived_].submit : forever;
    for (const Run& run : running_) next = std::min(next, run.end);
    for (const Reservation& reservation : reservations_) next = std::min(next, reservation.start);
    return next;
  }

  // Times and order.

  [[nodiscard]] double runtime_factor(const Pool& pool) const {
    return (site_.beta * 2 / site_.ghz + 1 - site_.beta) / pool.speed;
  }

  [[nodiscard]] Micros limit(std::size_t job, double runtime_factor) const {
    const bool stays = site_.limits == "keep" && site_.jobs[job].limit != none;
    return times(jobs_[job].limit, stays ? 1 : std::max(1.0, runtime_factor));
  }

  [[nodiscard]] Micros estimate(std::size_t job, double runtime_factor = 1) const {
    const Micros guess = site_.estimates == "exact" ? jobs_[job].runtime : jobs_[job].limit;
    return std::min(times(guess, std::max(1.0, runtime_factor)), limit(job, runtime_factor));
  }

  // The lowest goes first.
  [[nodiscard]] double rank(std::size_t job) const {
    const double length = seconds(estimate(job));
    if (site_.priority == "shortest") return length;
    if (site_.priority == "widest") return -jobs_[job].cores;
    if (site_.priority == "smallest_area") return length * jobs_[job].cores;
    if (site_.priority == "expansion_factor") return -seconds(now_ - jobs_[job].submit) / std::max(1.0, length);
    return 0;
  }

  [[nodiscard]] Line line() const {
    Line line = waiting_;
    std::ranges::stable_sort(line, {}, [&](std::size_t job) { return rank(job); });
    return line;
  }

  // Starting a job.

  [[nodiscard]] Hosts free_beside(const std::vector<Run>& runs) const {
    Hosts hosts = empty_;
    for (const Run& run : runs) {
      for (std::size_t h = 0; h < hosts.size(); ++h) hosts[h].give(jobs_[run.job], run.shares[h]);
    }
    return hosts;
  }

  [[nodiscard]] std::optional<Run> offer(std::size_t job, const Hosts& hosts) const {
    const auto shares = place(jobs_[job], hosts, site_.placement);
    if (!shares) return std::nullopt;
    double slowest = 0;
    for (std::size_t h = 0; h < hosts.size(); ++h) {
      if ((*shares)[h] > 0) slowest = std::max(slowest, runtime_factor(*hosts[h].pool));
    }
    const Micros needed = times(jobs_[job].runtime, slowest);
    const Micros allowed = limit(job, slowest);
    return Run{job, *shares, now_ + estimate(job, slowest), now_ + std::min(needed, allowed), needed > allowed};
  }

  [[nodiscard]] std::optional<Run> offer(std::size_t job) const { return offer(job, free_beside(running_)); }

  bool start(const std::optional<Run>& run) {
    if (!run) return false;
    running_.push_back(*run);
    std::erase(waiting_, run->job);
    schedule_.jobs[run->job] = {run->killed ? "killed" : "done", now_, run->end, run->shares};
    return true;
  }

  void start_in_order() {
    for (const std::size_t job : line()) {
      if (!start(offer(job))) return;
    }
  }

  void greedy() {
    for (const std::size_t job : line()) start(offer(job));
  }

  // EASY.

  [[nodiscard]] Hosts free_at(Micros time, const std::optional<Run>& further = {}) const {
    std::vector<Run> runs = running_;
    if (further) runs.push_back(*further);
    std::erase_if(runs, [&](const Run& run) { return run.expected_end <= time; });
    return free_beside(runs);
  }

  // Returns the hosts that are free now, except those on which `job` would leave less room for `head`.
  [[nodiscard]] Hosts hosts_out_of_the_way(const Job& job, const Job& head, const Hosts& at_shadow_time) const {
    const auto worth = [&](const Host& host) -> std::ptrdiff_t {
      if (head.hosts == 0) return host.room_for(head);
      return std::ranges::count_if(even_shares(head), [&](int share) { return share <= host.room_for(head); });
    };
    Hosts hosts = free_beside(running_);
    for (std::size_t h = 0; h < hosts.size(); ++h) {
      Host left = at_shadow_time[h];
      left.give(job, std::min(hosts[h].room_for(job), job.hosts > 0 ? even_shares(job).front() : job.cores));
      if (worth(left) < worth(at_shadow_time[h])) hosts[h].cores = 0;
    }
    return hosts;
  }

  void easy() {
    start_in_order();
    if (waiting_.empty()) return;
    Line others = line();
    const Job& head = jobs_[others.front()];
    others.erase(others.begin());
    if (site_.order == "shortest") std::ranges::stable_sort(others, {}, [&](std::size_t job) { return estimate(job); });

    Micros shadow = forever;
    for (const Run& run : running_) {
      if (fits(head, free_at(run.expected_end))) shadow = std::min(shadow, run.expected_end);
    }
    const auto start_if_harmless = [&](const std::optional<Run>& run) {
      return fits(head, free_at(shadow, run)) && start(run);
    };
    for (const std::size_t job : others) {
      if (!start_if_harmless(offer(job)))
        start_if_harmless(offer(job, hosts_out_of_the_way(jobs_[job], head, free_at(shadow))));
    }
  }

  // Conservative backfill. In its availability profile, even a job of no length takes a microsecond.

  struct Booking {
    Micros from = 0;
    Micros to = 0;
    int cores = 0;
  };

  [[nodiscard]] Micros length_on_slowest_hosts(std::size_t job) const {
    Micros length = 1;
    for (const Pool& pool : site_.pools) length = std::max(length, estimate(job, runtime_factor(pool)));
    return length;
  }

  [[nodiscard]] std::vector<Booking> plan_without(std::size_t job) const {
    std::vector<Booking> plan;
    plan.reserve(running_.size() + reservations_.size());
    for (const Run& run : running_) plan.push_back({now_, std::max(run.expected_end, now_ + 1), jobs_[run.job].cores});
    for (const auto& [other, start] : reservations_) {
      if (other != job) plan.push_back({start, start + length_on_slowest_hosts(other), jobs_[other].cores});
    }
    return plan;
  }

  [[nodiscard]] bool disturbs_nobody(std::size_t job, Micros from, Micros to) const {
    std::vector<Booking> plan = plan_without(job);
    plan.push_back({from, to, jobs_[job].cores});
    for (const Booking& moment : plan) {
      int free = 0;
      for (const Host& host : empty_) free += host.cores;
      for (const Booking& any : plan) free -= any.from <= moment.from && moment.from < any.to ? any.cores : 0;
      if (free < 0) return false;
    }
    return true;
  }

  [[nodiscard]] Micros earliest_start(std::size_t job) const {
    std::vector<Micros> candidates{now_};
    for (const Booking& booking : plan_without(job)) candidates.push_back(booking.to);
    std::ranges::sort(candidates);
    return *std::ranges::find_if(
        candidates, [&](Micros start) { return disturbs_nobody(job, start, start + length_on_slowest_hosts(job)); });
  }

  bool start_within_plan(std::size_t job) {
    const auto own = std::ranges::find(reservations_, job, &Reservation::job);
    if (own != reservations_.end() && own->start > now_) return false;
    if (own != reservations_.end()) reservations_.erase(own);
    const auto run = offer(job);
    return run && disturbs_nobody(job, now_, std::max(run->expected_end, now_ + 1)) && start(run);
  }

  void conservative(bool any_ended) {
    for (Reservation& reservation : reservations_) {
      if (any_ended) reservation.start = earliest_start(reservation.job);
    }
    for (const std::size_t job : line()) {
      if (!start_within_plan(job)) break;
    }
    for (const Reservation& reservation : std::vector(reservations_)) start_within_plan(reservation.job);
    for (const std::size_t job : line()) {
      if (std::ranges::count(reservations_, job, &Reservation::job) > 0 || start_within_plan(job)) continue;
      if (std::ssize(reservations_) < site_.depth) reservations_.push_back({job, earliest_start(job)});
    }
  }

  // Energy.

  void add_up_energy() {
    const Micros first_submit = jobs_.front().submit;
    const Micros last_end = std::max(first_submit, std::ranges::max(schedule_.jobs, {}, &JobOutcome::end).end);
    for (std::size_t h = 0; h < empty_.size(); ++h) {
      const Pool& pool = *empty_[h].pool;
      const double busy_watts = site_.ghz == 1 ? pool.busy_watts_at_1 : pool.busy_watts_at_2;
      double joules = (pool.idle_watts + pool.gpus * gpu_idle_watts) * seconds(last_end - first_submit);
      for (std::size_t j = 0; j < jobs_.size(); ++j) {
        const Job& job = jobs_[j];
        JobOutcome& outcome = schedule_.jobs[j];
        if (outcome.cores[h] == 0) continue;
        const double share = static_cast<double>(outcome.cores[h]) / pool.cores;
        const double added =
            share * site_.activity * (busy_watts - pool.idle_watts) + job.gpus * (gpu_busy_watts - gpu_idle_watts);
        const double idle = (job.exclusive ? 1 : share) * pool.idle_watts + job.gpus * gpu_idle_watts;
        joules += added * seconds(outcome.end - outcome.start);
        outcome.joules += (added + idle) * seconds(outcome.end - outcome.start);
      }
      schedule_.host_joules.push_back(joules);
    }
  }

  const Site& site_;
  std::vector<Job> jobs_;  // Each with a limit.
  Hosts empty_;
  Micros now_ = 0;
  std::size_t arrived_ = 0;
  Line waiting_;
  std::vector<Run> running_;
  std::vector<Reservation> reservations_;  // Oldest first.
  Schedule schedule_;
};

}  // namespace

Schedule simulate(const Site& site) { return Simulator(site).simulate(); }

}  // namespace joulesim::reference
