#include "results/fidelity/hints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "text/format.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

using Hints = std::vector<Fidelity::Hint>;
using Stall = Fidelity::Stall;

constexpr double hour = 3600;

// Calls `visit(step, busy, until)` after each step, with the busy cores that hold until the next.
template <class Visit>
void walk(const Schedule& schedule, const StoredJobs& jobs, Visit visit) {
  double busy = 0;
  for (auto step = schedule.begin(); step != schedule.end(); ++step) {
    busy += step->running * static_cast<double>(jobs.cores[step->job]);
    visit(*step, busy, std::next(step) != schedule.end() ? std::next(step)->time : step->time);
  }
}

double peak_of(const Schedule& schedule, const StoredJobs& jobs) {
  double peak = 0;
  walk(schedule, jobs,
       [&](const ScheduleStep& /*step*/, double busy, double /*until*/) { peak = std::max(peak, busy); });
  return peak;
}

void hint_at_capacity(const FinishedRun& run, const Schedule& recorded, const Schedule& simulated, Hints& hints) {
  const double cores = run.summary["cores"];
  const double peak = peak_of(recorded, run.jobs);
  if (peak > cores) {
    hints.push_back({"capacity", fmt::format("The record peaks at {} busy cores, and the model has {}. Hosts are "
                                             "missing, slots were oversubscribed, or suspended jobs count as running.",
                                             format_amount(peak), format_amount(cores))});
  } else if (peak < 0.9 * peak_of(simulated, run.jobs)) {
    hints.push_back({"capacity", fmt::format("The record never has over {} of the model's {} cores busy. Some hosts "
                                             "may not have been there for these jobs.",
                                             format_amount(peak), format_amount(cores))});
  }
  if (const double rejected = run.summary["jobs_rejected"]; rejected > 0)
    hints.push_back(
        {"rejected", fmt::format("The model rejects {} of the jobs, which did run. The summary of run says why.",
                                 format_amount(rejected))});
}

// Finds periods of an hour or more in which no job started, though several waited (a single job might be on hold) and
// at most 5% of the cores were busy. Before the first recorded end, jobs that the log lacks kept the cluster busy.
std::vector<Stall> stalls_in(const Schedule& schedule, const FinishedRun& run) {
  std::vector<Stall> stalls;
  std::int64_t waiting = 0;
  double since = HUGE_VAL;
  bool any_ended = false;
  walk(schedule, run.jobs, [&](const ScheduleStep& step, double busy, double /*until*/) {
    if (step.kind == ScheduleStep::Kind::start) {
      if (step.time - since >= hour && waiting > 1) stalls.push_back({since, step.time - since});
      since = HUGE_VAL;
    }
    waiting += step.waiting;
    any_ended = any_ended || step.kind == ScheduleStep::Kind::end;
    if (any_ended && waiting > 0 && busy <= 0.05 * run.summary["cores"]) since = std::min(since, step.time);
  });
  return stalls;
}

void hint_at_outages(const FinishedRun& run, const Schedule& recorded, const Schedule& simulated,
                     std::vector<Stall>& stalls, Hints& hints) {
  stalls = stalls_in(recorded, run);
  const std::vector<Stall> modelled = stalls_in(simulated, run);
  std::erase_if(stalls, [&](const Stall& stall) {
    return std::ranges::any_of(modelled, [&](const Stall& other) {
      return std::min(stall.from + stall.length, other.from + other.length) - std::max(stall.from, other.from) >
             stall.length / 2;
    });
  });
  if (stalls.empty()) return;
  std::ranges::stable_sort(stalls, std::greater{}, &Stall::length);
  double total = 0;
  std::vector<std::string> texts;
  for (const auto& [from, length] : stalls) {
    total += length;
    texts.push_back(fmt::format("{} from {}", format_seconds(length), run.zone.brief(Time{from_seconds(from)})));
  }
  hints.push_back({"outage", fmt::format("An outage? For {} in all, jobs waited and the cluster stood nearly empty: "
                                         "{}. [[events]] can close it then.",
                                         format_seconds(total), list_some(texts, 3))});
}

// What one user or queue had running, in jobs or in cores.
struct Holding {
  double amount = 0;
  double peak = 0;
  std::multiset<double> waiting;  // The size of each pending job.
  double since = 0;               // The last update, on a clock that runs only while the cluster has room.
  // Time on that clock, keyed by the amount that starting the smallest pending job would have reached.
  std::map<double, double> waited_at;
};

std::vector<Holding> holdings_of(const Schedule& schedule, const FinishedRun& run, const hdf5::Texts& owners,
                                 bool in_cores) {
  std::vector<Holding> holdings(owners.distinct.size());
  const double roomy = 0.9 * run.summary["cores"];
  double clock = 0;
  walk(schedule, run.jobs, [&](const ScheduleStep& step, double busy, double until) {
    Holding& own = holdings[owners.codes[step.job]];
    const double size = in_cores ? static_cast<double>(run.jobs.cores[step.job]) : 1;
    if (!own.waiting.empty() && clock > own.since)
      own.waited_at[own.amount + *own.waiting.begin()] += clock - own.since;
    own.since = clock;
    if (step.waiting > 0) own.waiting.insert(size);
    if (step.waiting < 0) own.waiting.extract(size);
    own.amount += step.running * size;
    own.peak = std::max(own.peak, own.amount);
    if (busy < roomy) clock += until - step.time;
  });
  return holdings;
}

// A limit shows as a recorded peak at which an owner's jobs wait despite free cores, and which the simulation exceeds.
bool hint_at_limits(const FinishedRun& run, const Schedule& recorded, const Schedule& simulated, bool of_users,
                    bool in_cores, Hints& hints) {
  const hdf5::Texts& owners = of_users ? run.jobs.user : run.jobs.queue;
  const std::vector<Holding> real = holdings_of(recorded, run, owners, in_cores);
  const std::vector<Holding> own = holdings_of(simulated, run, owners, in_cores);
  std::multimap<double, std::string, std::greater<>> found;
  for (std::size_t at = 0; at < real.size(); ++at) {
    double at_ceiling = 0;
    double all = 0;
    for (const auto& [amount, time] : real[at].waited_at) {
      all += time;
      at_ceiling += amount > real[at].peak ? time : 0;
    }
    if (owners.distinct[at].empty() || at_ceiling < std::max(hour, all / 3) || own[at].peak <= 1.1 * real[at].peak)
      continue;
    found.emplace(at_ceiling, fmt::format("{} at {} for {}", quote(owners.distinct[at]),
                                          format_count(std::llround(real[at].peak), in_cores ? "core" : "job"),
                                          format_seconds(at_ceiling)));
  }
  std::vector<std::string> texts;
  for (auto& [time, text] : found) texts.push_back(std::move(text));
  if (texts.empty()) return false;
  hints.push_back({of_users ? "user_limit" : "queue_limit",
                   fmt::format("A limit for each {}? These stayed at a ceiling while more of their jobs waited and the "
                               "cluster had room: {}. [quotas] can set one.",
                               of_users ? "user" : "queue", list_some(texts, 4))});
  return true;
}

void hint_at_cycle(const StoredJobs& jobs, Hints& hints) {
  constexpr std::size_t fewest = 20;
  std::vector<double> delays;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (has_record(jobs, job) && jobs.start[job] == jobs.submit[job])
      delays.push_back(jobs.recorded_start[job] - jobs.submit[job]);
  }
  if (delays.size() < fewest) return;
  std::ranges::sort(delays);
  const double median = delays[delays.size() / 2];
  // With a scheduling cycle, hardly any job starts at the instant of its submit.
  if (delays[delays.size() / 5] == 0 || median < 2 || median > 600) return;
  hints.push_back({"cycle", fmt::format("A scheduling cycle? Jobs that start at once here waited a median of {}, as "
                                        "with schedule.interval = {:.0f}.",
                                        format_seconds(median), 2 * median)});
}

// Returns the share of all waiting time during which enough cores were free for the pending job.
double waiting_beside_idle_cores(const Schedule& schedule, const FinishedRun& run) {
  std::map<std::int64_t, double> waiting_by_size;
  double all = 0;
  double needless = 0;
  const double cores = run.summary["cores"];
  walk(schedule, run.jobs, [&](const ScheduleStep& step, double busy, double until) {
    const std::int64_t size = run.jobs.cores[step.job];
    waiting_by_size[size] += step.waiting;
    if (waiting_by_size[size] == 0) waiting_by_size.erase(size);
    if (until == step.time) return;
    for (const auto& [own, count] : waiting_by_size) {
      all += count * (until - step.time);
      needless += static_cast<double>(own) <= cores - busy ? count * (until - step.time) : 0;
    }
  });
  return all > 0 ? needless / all : 0;
}

void hint_at_queues(const Fidelity& fidelity, Hints& hints) {
  const SimulatedAndRecorded mean = fidelity.waits.front().wait;
  std::vector<std::string> texts;
  for (const auto& [name, jobs, own, p95] : fidelity.queues) {
    const double bias = (own.recorded + 60) / (own.simulated + 60) / ((mean.recorded + 60) / (mean.simulated + 60));
    if (jobs >= std::max<std::int64_t>(20, fidelity.jobs / 100) && (bias > 3 || bias < 1.0 / 3))
      texts.push_back(fmt::format("{} waited {} against {} here", quote(name), format_seconds(own.recorded),
                                  format_seconds(own.simulated)));
  }
  if (!texts.empty())
    hints.push_back(
        {"queue", fmt::format("Queues with hosts or a priority of their own? {}. [queues] can give them those.",
                              list_some(texts, 3))});
}

}  // namespace

void add_hints(const FinishedRun& run, const Schedule& recorded, const Schedule& simulated, Fidelity& fidelity) {
  Hints& hints = fidelity.hints;
  hint_at_capacity(run, recorded, simulated, hints);
  hint_at_outages(run, recorded, simulated, fidelity.outages, hints);
  for (const bool of_users : {true, false}) {
    if (!hint_at_limits(run, recorded, simulated, of_users, false, hints))
      hint_at_limits(run, recorded, simulated, of_users, true, hints);
  }
  hint_at_queues(fidelity, hints);
  hint_at_cycle(run.jobs, hints);
  const SimulatedAndRecorded mean = fidelity.waits.front().wait;
  if (const double real = waiting_beside_idle_cores(recorded, run);
      mean.recorded > 1.5 * mean.simulated + 60 && real > 0.25) {
    hints.push_back(
        {"idle_cores", fmt::format("For {} of the recorded waiting, enough cores were idle for the job; here it is {}. "
                                   "Something other than cores held jobs: limits, holds, reservations or closed hosts.",
                                   format_percent(real), format_percent(waiting_beside_idle_cores(simulated, run)))});
  }
  if (const auto [real, own] = fidelity.energy; std::abs(own - real) > 0.1 * real)
    hints.push_back(
        {"watts",
         fmt::format(
             "Jobs take {:.2f} times their recorded energy. Check the pools' watts, and what the site's meters cover.",
             own / real)});
}

}  // namespace joulesim
