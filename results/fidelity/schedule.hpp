// A run's submit, start and end events, either as simulated or as the trace recorded them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "results/stored/finished_run.hpp"

namespace joulesim {

struct ScheduleStep {
  enum class Kind : std::uint8_t { end, submit, start };  // Their order within an instant.

  double time = 0;
  Kind kind = Kind::end;
  std::uint32_t job = 0;
  std::int8_t waiting = 0;  // The change in the number of pending jobs. `running` is that for running jobs.
  std::int8_t running = 0;

  auto operator<=>(const ScheduleStep&) const = default;
};

// Sorted by time. A job with a run time of 0 never counts as running.
using Schedule = std::vector<ScheduleStep>;

bool has_record(const StoredJobs& jobs, std::size_t job);
Schedule recorded_schedule(const StoredJobs& jobs);
Schedule simulated_schedule(const StoredJobs& jobs);

struct BinnedLoad {
  std::vector<double> cores_busy, jobs_pending;
};

// Returns the mean load in each bin between consecutive `edges`, which must be ascending.
BinnedLoad mean_load(const Schedule& schedule, const StoredJobs& jobs, std::span<const double> edges);

}  // namespace joulesim
