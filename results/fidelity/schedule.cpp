#include "results/fidelity/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace joulesim {
namespace {

using Kind = ScheduleStep::Kind;

void add_job(std::size_t job, double submit, double start, double end, Schedule& schedule) {
  const auto row = static_cast<std::uint32_t>(job);
  schedule.push_back({submit, Kind::submit, row, 1, 0});
  schedule.push_back({start, Kind::start, row, -1, static_cast<std::int8_t>(end > start ? 1 : 0)});
  if (end > start) schedule.push_back({end, Kind::end, row, 0, -1});
}

}  // namespace

bool has_record(const StoredJobs& jobs, std::size_t job) {
  return std::isfinite(jobs.recorded_start[job] + jobs.recorded_runtime[job]);
}

Schedule recorded_schedule(const StoredJobs& jobs) {
  Schedule schedule;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (has_record(jobs, job))
      add_job(job, jobs.submit[job], jobs.recorded_start[job], jobs.recorded_start[job] + jobs.recorded_runtime[job],
              schedule);
  }
  std::ranges::sort(schedule);
  return schedule;
}

Schedule simulated_schedule(const StoredJobs& jobs) {
  Schedule schedule;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (jobs.started(job)) add_job(job, jobs.submit[job], jobs.start[job], jobs.end[job], schedule);
  }
  std::ranges::sort(schedule);
  return schedule;
}

BinnedLoad mean_load(const Schedule& schedule, const StoredJobs& jobs, std::span<const double> edges) {
  BinnedLoad load;
  double busy = 0;
  double pending = 0;
  auto step = schedule.begin();
  for (std::size_t bin = 1; bin < edges.size(); ++bin) {
    const double width = edges[bin] - edges[bin - 1];
    double busy_sum = 0;
    double pending_sum = 0;
    for (double now = edges[bin - 1]; now < edges[bin];) {
      for (; step != schedule.end() && step->time <= now; ++step) {
        busy += step->running * static_cast<double>(jobs.cores[step->job]);
        pending += step->waiting;
      }
      const double next = step != schedule.end() ? std::min(step->time, edges[bin]) : edges[bin];
      busy_sum += busy * (next - now);
      pending_sum += pending * (next - now);
      now = next;
    }
    load.cores_busy.push_back(width > 0 ? busy_sum / width : 0);
    load.jobs_pending.push_back(width > 0 ? pending_sum / width : 0);
  }
  return load;
}

}  // namespace joulesim
