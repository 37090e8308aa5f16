#include "tests/sim/properties/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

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
  Shares shares;  // Empty while only cores are counted.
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
        if (can_ever_run(jobs_[arrived_])) waiting_.push_back(arrived_);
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

  // Limits and licences.

  [[nodiscard]] bool can_ever_run(const Job& job) const {
    return fits(job, empty_) && job.cores <= site_.cores_per_user && job.licences <= site_.licences;
  }

  [[nodiscard]] bool is_within_limits(std::size_t job) const {
    int cores = jobs_[job].cores;
    int count = 1;
    for (const Run& run : running_) {
      if (jobs_[run.job].user != jobs_[job].user) continue;
      cores += jobs_[run.job].cores;
      ++count;
    }
    return cores <= site_.cores_per_user && count <= site_.jobs_per_user;
  }

  [[nodiscard]] int licences_beside(const std::vector<Run>& runs) const {
    int free = site_.licences;
    for (const Run& run : runs) free -= jobs_[run.job].licences;
    return free;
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
    if (!shares || !is_within_limits(job) || jobs_[job].licences > licences_beside(running_)) return std::nullopt;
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

  // Returns the first job that does not fit, and all behind it.
  Line start_in_order() {
    Line rest = line();
    while (!rest.empty() && (!is_within_limits(rest.front()) || start(offer(rest.front())))) rest.erase(rest.begin());
    return rest;
  }

  void greedy() {
    for (const std::size_t job : line()) start(offer(job));
  }

  // EASY.

  [[nodiscard]] std::vector<Run> running_at(Micros time, const std::optional<Run>& further = {}) const {
    std::vector<Run> runs = running_;
    if (further) runs.push_back(*further);
    std::erase_if(runs, [&](const Run& run) { return run.expected_end <= time; });
    return runs;
  }

  [[nodiscard]] bool fits_beside(const Job& job, const std::vector<Run>& runs) const {
    return fits(job, free_beside(runs)) && job.licences <= licences_beside(runs);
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
    Line others = start_in_order();
    if (others.empty()) return;
    const Job& head = jobs_[others.front()];
    others.erase(others.begin());
    if (site_.order == "shortest") std::ranges::stable_sort(others, {}, [&](std::size_t job) { return estimate(job); });

    Micros shadow = forever;
    for (const Run& run : running_) {
      if (fits_beside(head, running_at(run.expected_end))) shadow = std::min(shadow, run.expected_end);
    }
    const auto start_if_harmless = [&](const std::optional<Run>& run) {
      return fits_beside(head, running_at(shadow, run)) && start(run);
    };
    for (const std::size_t job : others) {
      if (!start_if_harmless(offer(job)))
        start_if_harmless(offer(job, hosts_out_of_the_way(jobs_[job], head, free_beside(running_at(shadow)))));
    }
  }

  // Conservative backfill. In its availability profile, even a job of no length takes a microsecond.

  struct Booking {
    Micros from = 0;
    Micros to = 0;
    std::size_t job = 0;
    Shares shares;
  };

  [[nodiscard]] Micros length_on_slowest_hosts(std::size_t job) const {
    Micros length = 1;
    const Job& own = jobs_[job];
    for (const Host& host : empty_) {
      if (host.room_for(own) >= (own.hosts > 0 ? even_shares(own).back() : 1))
        length = std::max(length, estimate(job, runtime_factor(*host.pool)));
    }
    return length;
  }

  [[nodiscard]] std::vector<Booking> plan_without(std::size_t job) const {
    std::vector<Booking> plan;
    plan.reserve(running_.size() + reservations_.size());
    for (const Run& run : running_) plan.push_back({now_, std::max(run.expected_end, now_ + 1), run.job, run.shares});
    for (const auto& [other, start, shares] : reservations_) {
      if (other != job) plan.push_back({start, start + length_on_slowest_hosts(other), other, shares});
    }
    return plan;
  }

  // The least that is free at any moment of a time span.
  struct Room {
    Hosts hosts;
    int cores = INT32_MAX;
    int licences = INT32_MAX;
  };

  [[nodiscard]] Room room_for(std::size_t job, Micros from, Micros to) const {
    const std::vector<Booking> plan = plan_without(job);
    std::set<Micros> moments{from};
    for (const Booking& any : plan) moments.insert(any.from > from && any.from < to ? any.from : from);
    Room least{empty_};
    for (const Micros moment : moments) {
      Room free{empty_, 0, site_.licences};
      for (const Booking& any : plan) {
        if (any.from > moment || any.to <= moment) continue;
        free.cores -= any.shares.empty() ? jobs_[any.job].cores : 0;
        free.licences -= jobs_[any.job].licences;
        for (std::size_t h = 0; h < any.shares.size(); ++h) free.hosts[h].give(jobs_[any.job], any.shares[h]);
      }
      for (const Host& host : free.hosts) free.cores += host.cores;
      least.cores = std::min(least.cores, free.cores);
      least.licences = std::min(least.licences, free.licences);
      for (std::size_t h = 0; h < empty_.size(); ++h) {
        const Host& host = free.hosts[h];
        Host& low = least.hosts[h];
        low = {host.pool, std::min(low.cores, host.cores), std::min(low.memory, host.memory),
               std::min(low.gpus, host.gpus)};
      }
    }
    return least;
  }

  // The hosts that have the fewest free cores now are reserved first.
  [[nodiscard]] std::optional<Reservation> reservation_at(std::size_t job, Micros start) const {
    const Room room = room_for(job, start, start + length_on_slowest_hosts(job));
    if (room.licences < jobs_[job].licences || room.cores < jobs_[job].cores) return std::nullopt;
    if (!by_host_) return Reservation{job, start};
    const Shares shares = place_in_order(jobs_[job], room.hosts, by_free_cores(free_beside(running_), false));
    if (std::reduce(shares.begin(), shares.end()) < jobs_[job].cores) return std::nullopt;
    return Reservation{job, start, shares};
  }

  [[nodiscard]] Reservation earliest_reservation(std::size_t job) const {
    std::set<Micros> candidates{now_};
    for (const Booking& booking : plan_without(job)) candidates.insert(booking.to);
    for (const Micros start : candidates) {
      if (auto reservation = reservation_at(job, start)) return *reservation;
    }
    throw std::logic_error("a job that fits the empty cluster has no reservation");
  }

  [[nodiscard]] bool leaves_hosts(const Run& run, const Room& room) const {
    for (std::size_t h = 0; h < empty_.size() && by_host_; ++h) {
      if (run.shares[h] > room.hosts[h].room_for(jobs_[run.job])) return false;
    }
    return true;
  }

  bool start_around_reservations(std::size_t job) {
    const auto room_during = [&](const Run& run) { return room_for(job, now_, std::max(run.expected_end, now_ + 1)); };
    auto run = offer(job);
    if (run && !leaves_hosts(*run, room_during(*run)))
      run = offer_within(job, room_for(job, now_, now_ + length_on_slowest_hosts(job)).hosts);
    if (!run) return false;
    const Room room = room_during(*run);
    return leaves_hosts(*run, room) && room.cores >= jobs_[job].cores && room.licences >= jobs_[job].licences &&
           start(run);
  }

  // Placement still goes through the hosts by what they have free now.
  [[nodiscard]] std::optional<Run> offer_within(std::size_t job, Hosts room) const {
    const Hosts now = free_beside(running_);
    for (std::size_t h = 0; h < room.size(); ++h) room[h].listed_cores = now[h].cores;
    return offer(job, room);
  }

  bool start_within_plan(std::size_t job) {
    const auto own = std::ranges::find(reservations_, job, &Reservation::job);
    if (own == reservations_.end()) return start_around_reservations(job);
    if (own->start > now_) return false;
    reservations_.erase(own);
    const bool started = start_around_reservations(job);
    gained_room_ = gained_room_ || !started;
    return started;
  }

  // Reservations name their hosts while any waiting job needs particular ones.
  void name_hosts_if_needed() {
    const bool needed = std::ranges::any_of(waiting_, [&](std::size_t job) {
      const Job& own = jobs_[job];
      return own.hosts > 0 || own.memory_per_core > 0 || own.gpus > 0 || own.exclusive;
    });
    if (std::exchange(by_host_, needed) == needed) return;
    std::vector<Reservation*> by_start;
    by_start.reserve(reservations_.size());
    for (Reservation& reservation : reservations_) by_start.push_back(&reservation);
    std::ranges::sort(by_start, {}, [](const Reservation* any) { return std::pair(any->start, any->job); });
    for (Reservation* reservation : by_start) {
      if (const auto renewed = reservation_at(reservation->job, reservation->start)) *reservation = *renewed;
    }
  }

  void move_earlier() {
    if (!std::exchange(gained_room_, false)) return;
    for (Reservation& reservation : reservations_) reservation = earliest_reservation(reservation.job);
  }

  void conservative(bool any_ended) {
    name_hosts_if_needed();
    gained_room_ = any_ended;
    move_earlier();
    for (const std::size_t job : line()) {
      if (is_within_limits(job) && !start_within_plan(job)) break;
    }
    do {
      move_earlier();
      for (const Reservation& reservation : std::vector(reservations_)) start_within_plan(reservation.job);
    } while (gained_room_);
    for (const std::size_t job : line()) {
      if (std::ranges::count(reservations_, job, &Reservation::job) > 0 || !is_within_limits(job)) continue;
      if (start_within_plan(job) || std::ssize(reservations_) >= site_.depth) continue;
      if (const Reservation own = earliest_reservation(job); own.start > now_) reservations_.push_back(own);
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
  bool by_host_ = false;
  bool gained_room_ = false;
  Schedule schedule_;
};

}  // namespace

Schedule simulate(const Site& site) { return Simulator(site).simulate(); }

}  // namespace joulesim::reference
