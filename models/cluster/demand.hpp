// A request in terms of hosts: how much of it one host can take, and when a set of hosts is enough.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/cluster/cluster.hpp"
#include "models/job.hpp"

namespace joulesim {

// What hosts contribute to a demand. It adds up over hosts, so a change on one host is a cheap update.
struct Supply {
  std::int64_t cores = 0;        // For a demand that spreads freely.
  std::int64_t large_hosts = 0;  // For one with a shape: hosts that can take its large share,
  std::int64_t hosts = 0;        // and those that can take either share.

  bool operator==(const Supply&) const = default;
  Supply operator+(const Supply& other) const {
    return {cores + other.cores, large_hosts + other.large_hosts, hosts + other.hosts};
  }
  Supply operator*(std::int64_t count) const { return {cores * count, large_hosts * count, hosts * count}; }
  Supply operator-(const Supply& other) const { return *this + other * -1; }
};

// So many hosts with so many cores on each.
struct Share {
  std::int32_t hosts = 0;
  std::int32_t cores = 0;
};

struct Demand {
  std::int32_t cores = 0;
  Share large;  // A shape has at most two sizes of share: 10 cores on 3 hosts are 1 x 4 and 2 x 3.
  Share small;
  std::int32_t gpus = 0;
  Bytes memory_per_core;
  Bytes memory_per_host;
  bool exclusive = false;
  const HostSet* allowed = nullptr;  // Null for every host.

  Demand() = default;
  // Everything that the request asks for.
  explicit Demand(const Request& request);
  // Without the resources that the cluster leaves unlimited.
  Demand(const Request& request, const Cluster& cluster);

  [[nodiscard]] bool has_shape() const { return large.hosts > 0; }
  [[nodiscard]] std::int32_t hosts_of_shape() const { return large.hosts + small.hosts; }
  // True when any free cores will do, so that counting them is enough.
  [[nodiscard]] bool only_cores() const {
    return !has_shape() && !exclusive && gpus == 0 && memory_per_core == Bytes{} && memory_per_host == Bytes{} &&
           allowed == nullptr;
  }
  // The functions below that take resources leave it to the caller to ask this.
  [[nodiscard]] bool may_use(HostId host) const { return is_among(host, allowed); }
  [[nodiscard]] std::int32_t hosts_in(PoolId pool, const Cluster& cluster) const {
    return allowed == nullptr ? cluster.pool(pool).count : allowed->count[pool];
  }
  // A host with fewer free cores is of no use.
  [[nodiscard]] std::int32_t smallest_share() const { return std::max(1, small.hosts > 0 ? small.cores : large.cores); }

  // The most cores that a host with `free` left of its `capacity` could give.
  [[nodiscard]] std::int32_t room(const Resources& free, const Resources& capacity) const {
    if (free.gpus < gpus || free.memory < memory_per_host || (exclusive && free.cores != capacity.cores)) return 0;
    if (memory_per_core == Bytes{}) return free.cores;
    return static_cast<std::int32_t>(
        std::min<std::int64_t>(free.cores, (free.memory - memory_per_host).value / memory_per_core.value));
  }

  // The most cores that it would put on an empty host.
  [[nodiscard]] std::int32_t largest_share(const Resources& capacity) const {
    return std::min(room(capacity, capacity), has_shape() ? large.cores : cores);
  }

  // True if it may have a host of the pool, and an empty one could take a share.
  [[nodiscard]] bool can_run_in(PoolId pool, const Cluster& cluster) const {
    return hosts_in(pool, cluster) > 0 && largest_share(cluster.capacity(pool)) >= smallest_share();
  }

  // The hosts that it takes if each gives up to `share` cores, or those of its shape.
  [[nodiscard]] std::int32_t hosts_needed(std::int32_t share) const {
    return has_shape() ? hosts_of_shape() : (cores + share - 1) / share;
  }

  // What computing on `share` cores of a host keeps from other jobs.
  [[nodiscard]] Resources held(std::int32_t share, const Resources& capacity) const {
    return {exclusive ? capacity.cores : share, gpus, memory_per_host + memory_per_core * share};
  }

  [[nodiscard]] Supply supply(const Resources& free, const Resources& capacity) const {
    const std::int32_t fits = room(free, capacity);
    if (!has_shape()) return {.cores = fits};
    return {.large_hosts = fits >= large.cores ? 1 : 0, .hosts = fits >= smallest_share() ? 1 : 0};
  }

  [[nodiscard]] bool met_by(const Supply& supply) const {
    if (!has_shape()) return supply.cores >= cores;
    return supply.large_hosts >= large.hosts && supply.hosts >= hosts_of_shape();
  }

  [[nodiscard]] bool fits_empty(const Cluster& cluster) const;
};

// False when counting cores is enough for every job.
bool any_job_needs_hosts(const JobList& jobs, const Cluster& cluster);

}  // namespace joulesim
