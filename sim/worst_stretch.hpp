// How long a job could take before it is known where it runs.
#pragma once

#include <algorithm>

#include "models/cluster/demand.hpp"
#include "policies/frequency/control.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

// Over the pools that it can run in, at the frequencies that it would get now. At least 1.
inline double worst_stretch(JobId job, const Demand& demand, const SpeedModel& speed,
                            const FrequencyControl& frequencies) {
  double worst = 1;
  for (const PoolId pool : demand.cluster->pools().ids()) {
    if (!demand.can_run_in(pool)) continue;
    worst = std::max(worst, speed.stretch(job, pool, frequencies.choose(job, pool), frequencies.choose_gpu(job, pool)));
  }
  return worst;
}

}  // namespace joulesim
