// When a run's jobs came, started and ended: as simulated, or by the record.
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
  std::int8_t waiting = 0;  // The change in these two.
  std::int8_t running = 0;

  auto operator<=>(const ScheduleStep&) const = default;
};

// In order of time. A job of no length never runs.
using Schedule = std::vector<ScheduleStep>;

bool has_record(const StoredJobs& jobs, std::size_t job);
Schedule recorded_schedule(const StoredJobs& jobs);
Schedule simulated_schedule(const StoredJobs& jobs);

struct Load {
  std::vector<double> cores_busy, jobs_pending;
};

// The means between each two of `edges`, which rise.
Load mean_load(const Schedule& schedule, const StoredJobs& jobs, std::span<const double> edges);

}  // namespace joulesim
