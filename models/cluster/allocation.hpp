// Where a job runs, as ranges of hosts, and the power that it accounts for there.
#pragma once

#include <cstdint>
#include <vector>

#include "models/cluster/cluster.hpp"

namespace joulesim {

// Neighbouring hosts of one pool, on each of which a job has the same share.
struct Slice {
  HostRange hosts;
  PoolId pool;
  std::int32_t cores = 0;  // Computing.
  Resources held;          // Kept from other jobs: all the host's cores, if the job is exclusive.
  Level level;
  Watts dynamic;  // What the job adds to each host. The engine sets it.
};

using Allocation = std::vector<Slice>;

inline std::int64_t hosts_used(const Allocation& allocation) {
  std::int64_t hosts = 0;
  for (const Slice& slice : allocation) hosts += slice.hosts.size();
  return hosts;
}

inline std::int64_t cores_held(const Allocation& allocation) {
  std::int64_t cores = 0;
  for (const Slice& slice : allocation) cores += std::int64_t{slice.held.cores} * slice.hosts.size();
  return cores;
}

// What a job adds to each host of the slice, if it would add `full_load` with every core busy.
inline Watts dynamic_power(const Pool& pool, const Slice& slice, Watts full_load) {
  return full_load * slice.cores / pool.cores + (pool.gpu_busy - pool.gpu_idle) * slice.held.gpus;
}

// The share of idle power that falls to so many cores and GPUs of a pool.
inline Watts idle_power(const Pool& pool, std::int64_t cores, std::int64_t gpus) {
  return pool.idle * static_cast<double>(cores) / pool.cores + pool.gpu_idle * static_cast<double>(gpus);
}

// What a job is charged for: the idle power of what it holds and, while it computes, what it adds.
inline Watts charged_power(const Cluster& cluster, const Allocation& allocation, bool computing) {
  Watts power;
  for (const Slice& slice : allocation) {
    const std::int64_t hosts = slice.hosts.size();
    power += idle_power(cluster.pool(slice.pool), hosts * slice.held.cores, hosts * slice.held.gpus);
    if (computing) power += slice.dynamic * slice.hosts.size();
  }
  return power;
}

}  // namespace joulesim
