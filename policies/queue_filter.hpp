// Describes the pending jobs that could start, so that a queue can skip thousands of others at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "models/cluster/demand.hpp"
#include "models/state/state.hpp"

namespace joulesim {

// Total cores, and resources on a single host: either the least that a job needs, or the most that is available.
struct Size {
  static constexpr std::int64_t any = std::numeric_limits<std::int64_t>::max();

  std::int64_t cores = any;
  Resources on_a_host{INT32_MAX, INT32_MAX, Bytes{any}};

  [[nodiscard]] bool holds(const Size& job) const { return job.cores <= cores && on_a_host.hold(job.on_a_host); }
  void lower_to(const Size& other) { *this = {std::min(cores, other.cores), least_of(on_a_host, other.on_a_host)}; }
};

// A lower bound on the job's needs: it cannot start unless at least one host has `on_a_host` free.
inline Size size_of(const Demand& demand, const Cluster& cluster) {
  const std::int32_t share = std::max(1, demand.large.cores);
  const Bytes memory =
      demand.memory_per_core.value > largest_size.value / share ? largest_size : demand.memory_per_core * share;
  Size size{demand.cores, {share, demand.whole_gpus(), demand.memory_per_host + memory}};
  if (!demand.exclusive) return size;
  std::int32_t fewest = INT32_MAX;
  for (const PoolId pool : cluster.pools().ids()) fewest = std::min(fewest, cluster.capacity(pool).cores);
  size.on_a_host.cores = std::max(share, fewest);
  return size;
}

inline IdVector<RequestId, Size> sizes_of_requests(const State& state) {
  IdVector<RequestId, Size> sizes;
  for (const Request& request : state.jobs.requests) sizes.add(size_of(Demand(request, state.cluster), state.cluster));
  return sizes;
}

// Admits a job that fits in `room` and either has an estimate within `short_limit` or also fits in `room_if_long`. The
// default, `{}`, admits every job.
struct QueueFilter {
  Size room;
  Duration short_limit = Duration::max();
  Size room_if_long;  // Under EASY, the extra resources that the reserved job does not need at the shadow time.
  // If false and the last job returned was not taken, the queue may skip jobs equivalent to it (State::alike).
  bool repeats = false;

  [[nodiscard]] bool admits(const Size& job, Duration estimate) const {
    return room.holds(job) && (estimate <= short_limit || room_if_long.holds(job));
  }
};

}  // namespace joulesim
