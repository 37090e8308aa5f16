#include "sim/power/lift.hpp"

#include <algorithm>

namespace joulesim {

Lift::Lift(const State& state, const SpeedModel& speed, const FrequencyControl& frequencies)
    : cluster_(state.cluster), speed_(speed), highest_(state.cluster.pools().size()) {
  for (const PoolId id : highest_.ids()) {
    const Pool& pool = cluster_.pool(id);
    if (pool.dvfs_domain == Unit::core) continue;
    possible_ = true;
    if (!frequencies.policy().is_steady()) {
      highest_[id] = pool.levels.back().frequency;
      continue;
    }
    for (const JobId job : state.jobs.all.ids())
      highest_[id] = std::max(highest_[id], frequencies.choose(job, id).frequency);
  }
}

Watts Lift::most_load(JobId job, PoolId pool, const Level& level, Frequency ceiling) const {
  Watts most = speed_.full_load(job, pool, level);
  for (const Level& higher : cluster_.pool(pool).levels) {
    if (higher.frequency > std::min(ceiling, highest_[pool])) break;
    if (higher.frequency > level.frequency) most = std::max(most, speed_.full_load(job, pool, higher));
  }
  return most;
}

}  // namespace joulesim
