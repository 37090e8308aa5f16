// Requeues or kills the jobs that run on a host.
#pragma once

#include <string_view>

#include "policies/process.hpp"

namespace joulesim {

// `reason` must be a string literal. Jobs that are still waiting for hosts to wake are left to the HostStateMachine.
inline void evict(const State& state, Control& control, HostId host, EvictionAction eviction, std::string_view reason) {
  for (const RunningJob* run : jobs_running_on(state, {host, host + 1})) {
    if (run->awaiting_boot) continue;
    if (eviction == EvictionAction::requeue) {
      control.requeue(run->job);
    } else {
      control.lose(run->job, std::string(reason));
    }
  }
}

}  // namespace joulesim
