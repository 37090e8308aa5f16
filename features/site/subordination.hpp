// Grid Engine's subordinate queues: a queue is suspended on each host on which a higher one uses enough slots.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "models/queues.hpp"
#include "models/state/state.hpp"

namespace joulesim {

inline Name queue_of(const RunningJob& run, const State& state) {
  return run.queue != Name{} ? run.queue : state.jobs.owner(run.job).queue;
}

class Subordination {
 public:
  Subordination(const State& state, std::span<const PreemptionRule> rules) : state_(state), rules_(rules) {}

  // Counts a job that starts (`sign` 1) or ends (-1). Returns the running jobs that are now to be suspended.
  std::vector<const RunningJob*> count(const RunningJob& run, std::int32_t sign) {
    const auto rule = std::ranges::find(rules_, queue_of(run, state_), &PreemptionRule::queue);
    if (rule == rules_.end() || rule->thresholds.empty()) return {};
    std::vector<const RunningJob*> victims;
    for (const AllocationChunk& chunk : run.allocation) {
      for (const HostId host : chunk.hosts) {
        std::int32_t& slots = slots_[{rule->queue, host}];
        const std::int32_t before = std::exchange(slots, slots + sign * chunk.cores);
        for (const auto& [lower, threshold] : rule->thresholds) {
          if ((before < threshold) != (slots < threshold)) change(lower, host, sign, victims);
        }
      }
    }
    return victims;
  }

  [[nodiscard]] bool affects(Name queue) const { return suspenders_.contains(queue); }
  [[nodiscard]] bool suspends(Name queue, HostId host) const {
    return affects(queue) && suspenders_.at(queue)[host] > 0;
  }
  [[nodiscard]] bool suspends(const RunningJob& run) const {
    for (const AllocationChunk& chunk : run.allocation) {
      for (const HostId host : chunk.hosts) {
        if (suspends(queue_of(run, state_), host)) return true;
      }
    }
    return false;
  }

 private:
  void change(Name queue, HostId host, std::int32_t sign, std::vector<const RunningJob*>& victims) {
    suspenders_.try_emplace(queue, state_.hosts.size()).first->second[host] += sign;
    if (sign < 0) return;
    for (const RunningJob* run : jobs_running_on(state_, {host, host + 1})) {
      if (queue_of(*run, state_) == queue && !run->is_suspended_by(SuspendReason::preempted) &&
          std::ranges::count(victims, run) == 0)
        victims.push_back(run);
    }
  }

  const State& state_;
  std::span<const PreemptionRule> rules_;
  std::map<std::pair<Name, HostId>, std::int32_t> slots_;      // In use by each queue that has thresholds.
  std::map<Name, IdVector<HostId, std::int32_t>> suspenders_;  // How many queues suspend each one on each host.
};

}  // namespace joulesim
