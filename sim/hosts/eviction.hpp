// Takes a host from the jobs that have it.
#pragma once

#include <string_view>

#include "policies/process.hpp"

namespace joulesim {

// `reason` is a literal. Jobs that only wait for the host to wake are left to the HostKeeper.
inline void evict(const State& state, Control& control, HostId host, Fate fate, std::string_view reason) {
  for (const Run* run : runs_on(state, {host, host + 1})) {
    if (run->staged) continue;
    if (fate == Fate::requeue) {
      control.requeue(run->job);
    } else {
      control.lose(run->job, reason);
    }
  }
}

}  // namespace joulesim
