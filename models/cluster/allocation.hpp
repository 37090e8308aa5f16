// Where a job runs, as ranges of hosts, and the power that it accounts for there.
#pragma once

#include <cstdint>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/hosts/host_state.hpp"

namespace joulesim {

// What a job makes of each host of a slice. Its neighbours there can change that.
struct Use {
  Watts dynamic;         // What it adds to the host's power.
  double gpus_held = 0;  // Jobs that share a GPU each hold a part of it.
  double gpus_busy = 0;
  Frequency lifted;  // The mean over its cores if a DVFS domain runs some faster than it asked, or else zero.

  bool operator==(const Use&) const = default;
};

// Neighbouring hosts of one pool, on each of which a job has the same share. A bound job has a slice for each host.
struct Slice {
  HostRange hosts;
  PoolId pool;
  std::int32_t cores = 0;  // Computing.
  Portion held;            // Kept from other jobs: all the host's cores, if the job is exclusive.
  Level level;
  const GpuLevel* gpu_level = nullptr;  // Null for no clock or cap.
  Use use;                              // The engine sets it.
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

inline std::int64_t cores_computing(const Allocation& allocation) {
  std::int64_t cores = 0;
  for (const Slice& slice : allocation) cores += std::int64_t{slice.cores} * slice.hosts.size();
  return cores;
}

// The GPUs that a job has on each host while it shares none. A MIG instance counts by its compute slices.
inline double gpus_alone(const Slice& slice) {
  if (slice.held.parts() == nullptr) return slice.held.gpus;
  double gpus = 0;
  for (const GpuPart& part : slice.held.parts()->gpus) gpus += part.fraction();
  return gpus;
}

// What one busy GPU adds.
inline Watts gpu_load_power(const Pool& pool, const GpuLevel* level) {
  return (level != nullptr ? level->busy : pool.gpu.busy) - pool.gpu.idle;
}

// What a job adds to each host of the slice, if it would add `full_load` with every core busy.
inline Watts dynamic_power(const Pool& pool, const Slice& slice, Watts full_load, double gpus_busy) {
  return full_load * slice.cores / pool.cores + gpu_load_power(pool, slice.gpu_level) * gpus_busy;
}

// What a host in that state draws without its jobs.
inline Watts resting_power(const Pool& pool, const HostState& state) {
  return state.is_on() ? pool.resting_power() : state.power;
}

// The share of idle power that falls to so many cores and GPUs of a pool.
inline Watts idle_power(const Pool& pool, std::int64_t cores, double gpus) {
  return pool.idle * static_cast<double>(cores) / pool.cores + pool.gpu.idle * gpus;
}

// What a job is charged for: the idle power of what it holds and, while it computes, what it adds.
inline Watts charged_power(const Cluster& cluster, const Slice& slice, bool computing) {
  const std::uint32_t hosts = slice.hosts.size();
  const Watts idle =
      idle_power(cluster.pool(slice.pool), std::int64_t{hosts} * slice.held.cores, hosts * slice.use.gpus_held);
  return computing ? idle + slice.use.dynamic * hosts : idle;
}

inline Watts charged_power(const Cluster& cluster, const Allocation& allocation, bool computing) {
  Watts power;
  for (const Slice& slice : allocation) power += charged_power(cluster, slice, computing);
  return power;
}

}  // namespace joulesim
