// The length of each host's run queue: how many cores its jobs really keep busy.
#pragma once

#include <algorithm>
#include <cmath>

#include "policies/fairshare/usage_meter.hpp"
#include "policies/policy.hpp"

namespace joulesim {

// A base for placement policies that go by load.
class BusyCores : public UsageMeter<Placement> {
 protected:
  explicit BusyCores(const State& state) : UsageMeter(state), millicores_(state.hosts.size()) {}

  [[nodiscard]] double busy_cores(HostId host) const { return static_cast<double>(millicores_[host]) / 1000; }
  virtual void before_change(HostId /*host*/) {}

 private:
  void charge(const RunningJob& run, const UsageRate& rate, int sign) final {
    const double of_a_core = rate.cpu_load / static_cast<double>(cores_computing(run.allocation));
    for (const AllocationChunk& chunk : run.allocation) {
      const std::int64_t change = sign * std::llrint(std::min(1000 * of_a_core * chunk.cores, 1e12));
      for (const HostId host : chunk.hosts) {
        before_change(host);
        millicores_[host] += change;
      }
    }
  }

  IdVector<HostId, std::int64_t> millicores_;  // Whole numbers, so that a host without jobs has exactly none.
};

}  // namespace joulesim
