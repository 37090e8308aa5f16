#include "policies/frequency/control.hpp"

#include <stdexcept>

namespace joulesim {

const Level& FrequencyControl::choose(JobId job, PoolId pool) const {
  const Pool& hosts = state_.cluster.pool(pool);
  const Level* level =
      hosts.level_at(scope_.admits(job) && !creates_tag(job) ? policy_->choose(job, pool) : hosts.default_frequency);
  if (level == nullptr) throw std::logic_error("the frequency policy chose a frequency that the pool lacks");
  return *level;
}

}  // namespace joulesim
