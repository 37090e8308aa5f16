// Bounds a job's run-time factor before its hosts are known.
#pragma once

#include <algorithm>
#include <limits>

#include "models/cluster/demand.hpp"
#include "policies/frequency/control.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

// The largest factor over the pools that the job can run in, at the frequencies that it would get now. At least 1.
inline double worst_runtime_factor(JobId job, const Demand& demand, const SpeedModel& speed,
                                   const FrequencyControl& frequencies) {
  double worst = 1;
  for (const PoolId pool : demand.cluster->pools().ids()) {
    if (!demand.can_run_in(pool)) continue;
    worst = std::max(worst,
                     speed.runtime_factor(job, pool, frequencies.choose(job, pool), frequencies.choose_gpu(job, pool)));
  }
  return worst;
}

// The smallest factor over all pools, at the frequencies that the job would get now.
inline double least_runtime_factor(JobId job, const SpeedModel& speed, const FrequencyControl& frequencies,
                                   const Cluster& cluster) {
  double least = std::numeric_limits<double>::infinity();
  for (const PoolId pool : cluster.pools().ids())
    least = std::min(least,
                     speed.runtime_factor(job, pool, frequencies.choose(job, pool), frequencies.choose_gpu(job, pool)));
  return least;
}

}  // namespace joulesim
