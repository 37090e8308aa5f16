// How a job really responds to its host: its pace at each frequency, and how hard it works its cores.
#pragma once

#include <algorithm>
#include <string>

#include "models/cluster/cluster.hpp"
#include "models/job.hpp"

namespace joulesim {

struct Application {
  std::string name = "default";
  double beta = 0.7;               // The share of run time that follows the clock.
  double activity = 1;             // The share of a busy core's dynamic power that it draws.
  bool recorded_activity = false;  // Take activity from the job's CPU time, where it has one.

  // Run time at `frequency` on a host of `pool`, over recorded run time.
  [[nodiscard]] double stretch(const Pool& pool, Frequency frequency) const {
    // beta * f0 / f + 1 - beta, arranged to be exactly 1 at f0.
    return (1 + beta * (pool.default_frequency / frequency - 1)) / pool.speed;
  }

  [[nodiscard]] double activity_of(const Recorded& job, std::int32_t cores) const {
    if (!recorded_activity || job.cpu_time == unknown_duration || job.runtime == Duration{}) return activity;
    return std::min(1.0, to_seconds(job.cpu_time) / (cores * to_seconds(job.runtime)));
  }
};

using Applications = IdVector<ApplicationId, Application>;

}  // namespace joulesim
