// The frequency policy within its scope. Other jobs, and those that create a tag, run at the pool's default.
#pragma once

#include <memory>

#include "models/job_filter.hpp"
#include "policies/registry.hpp"

namespace joulesim {

class FrequencyControl {
 public:
  FrequencyControl(const PolicyChoices& choices, const State& state, const Foresight& foresight, Notes& notes);

  [[nodiscard]] FrequencyPolicy& policy() const { return *policy_; }

  // True for a job whose frequency is managed at all.
  [[nodiscard]] bool governs(JobId job) const {
    return creates_tag(job) || (scope_.admits(job) && policy_->governs(job));
  }

  [[nodiscard]] const Level& choose(JobId job, PoolId pool) const;
  // Why it chooses as it does. Empty if the policy's help says it all.
  [[nodiscard]] std::string reason(JobId job, PoolId pool) const;
  // Null for no clock or cap. One that the scenario gives comes before the policy's.
  [[nodiscard]] const GpuLevel* choose_gpu(JobId job, PoolId pool) const {
    if (state_.jobs.request(job).gpus == 0 || !scope_.admits(job)) return nullptr;
    return fixed_gpu_levels_.empty() ? policy_->choose_gpu(job, pool) : fixed_gpu_levels_[pool];
  }

 private:
  [[nodiscard]] bool creates_tag(JobId job) const {
    return state_.jobs.request(job).energy_policy == EnergyPolicy::create;
  }

  const State& state_;
  JobFilter scope_;
  std::unique_ptr<FrequencyPolicy> policy_;
  IdVector<PoolId, const GpuLevel*> fixed_gpu_levels_;
};

}  // namespace joulesim
