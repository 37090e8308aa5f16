// A request in terms of hosts: how much of it one host can take, and when a set of hosts is enough.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "models/cluster/allocation.hpp"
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

// Its cores are the job's slots. An affinity may give each of those several real cores.
struct Demand {
  std::int32_t cores = 0;
  Share large;  // A shape has at most two sizes of share: 10 cores on 3 hosts are 1 x 4 and 2 x 3.
  Share small;
  std::int32_t gpus = 0;
  bool gpus_per_core = false;
  bool exclusive = false;
  bool round_robin = false;
  Time one_speed_until = Time::min();  // Only SupplyTally and the engine's offers heed it.
  Bytes memory_per_core;
  Bytes memory_per_host;
  const Cluster* cluster = nullptr;
  const HostSet* allowed = nullptr;  // Null for every host.
  // Each is null unless the job has it and the cluster binds jobs.
  const Affinity* affinity = nullptr;
  const CorePattern* pattern = nullptr;
  const GpuWish* gpu = nullptr;

  Demand() = default;
  // Only for its shape.
  explicit Demand(const Request& request);
  // Without the resources that the cluster leaves unlimited.
  Demand(const Request& request, const Cluster& hardware);

  [[nodiscard]] bool keeps_one_speed(Time now) const { return now < one_speed_until; }
  [[nodiscard]] bool has_shape() const { return large.hosts > 0; }
  [[nodiscard]] std::int32_t hosts_of_shape() const { return large.hosts + small.hosts; }
  // True when it matters which cores or GPUs of a host are free, and not only how many.
  [[nodiscard]] bool needs_parts() const {
    return cluster->binds_jobs() && (gpus > 0 || (affinity != nullptr && affinity->restricts()));
  }
  // True when any free cores will do, so that counting them is enough.
  [[nodiscard]] bool only_cores() const {
    return !has_shape() && !exclusive && gpus == 0 && memory_per_core == Bytes{} && memory_per_host == Bytes{} &&
           allowed == nullptr && one_speed_until == Time::min() && !needs_parts() && !cluster->limits_users();
  }
  // The functions below that take a portion leave it to the caller to ask this.
  [[nodiscard]] bool may_use(HostId host) const { return is_among(host, allowed); }
  [[nodiscard]] std::int32_t hosts_in(PoolId pool) const {
    return allowed == nullptr ? cluster->pool(pool).count : allowed->count[pool];
  }
  // A host with fewer free cores is of no use.
  [[nodiscard]] std::int32_t smallest_share() const { return std::max(1, small.hosts > 0 ? small.cores : large.cores); }
  // The most that it could want of one host.
  [[nodiscard]] std::int32_t full_share() const { return has_shape() ? large.cores : cores; }
  [[nodiscard]] std::int64_t gpus_for(std::int32_t share) const {
    return std::int64_t{gpus} * (gpus_per_core ? share : 1);
  }
  // The least that it keeps wholly from others on a host.
  [[nodiscard]] std::int32_t whole_gpus() const { return gpu != nullptr && (gpu->shared || gpu->mig > 0) ? 0 : gpus; }
  [[nodiscard]] std::int64_t cores_for_a_slot(PoolId pool) const;
  [[nodiscard]] std::int32_t slots_in(const Slice& slice) const {
    return static_cast<std::int32_t>(std::max<std::int64_t>(1, slice.cores / cores_for_a_slot(slice.pool)));
  }
  // No more than `most`.
  [[nodiscard]] std::int32_t cores_of_slots(std::int32_t slots, std::int32_t most, PoolId pool) const {
    return static_cast<std::int32_t>(
        std::min<std::int64_t>(most, slots * std::min<std::int64_t>(cores_for_a_slot(pool), INT32_MAX)));
  }

  // The most cores, up to `limit`, that a host of the pool could give from what it has free.
  [[nodiscard]] std::int32_t room(const Portion& free, PoolId pool, std::int32_t limit = INT32_MAX) const {
    if (free.gpus < whole_gpus() || free.memory < memory_per_host) return 0;
    if (exclusive && free.cores != cluster->capacity(pool).cores) return 0;
    std::int64_t most = std::min(free.cores, limit);
    if (cluster->limits_users())
      most = std::min<std::int64_t>(most, cluster->pool(pool).rules.slots_per_user.value_or(limit));
    if (memory_per_core != Bytes{})
      most = std::min(most, (free.memory - memory_per_host).value / memory_per_core.value);
    const auto counted = static_cast<std::int32_t>(most);
    return counted > 0 && needs_parts() ? room_in_parts(free, pool, counted) : counted;
  }

  [[nodiscard]] bool fits(std::int32_t share, const Portion& free, PoolId pool) const {
    return free.cores >= share && room(free, pool, share) == share;
  }

  // The most cores that it would put on an empty host.
  [[nodiscard]] std::int32_t largest_share(PoolId pool) const {
    return room(cluster->capacity(pool), pool, full_share());
  }

  // True if it may have a host of the pool, and an empty one could take a share.
  [[nodiscard]] bool can_run_in(PoolId pool) const {
    return hosts_in(pool) > 0 && largest_share(pool) >= smallest_share();
  }

  // The hosts that it takes if each gives up to `share` cores, or those of its shape.
  [[nodiscard]] std::int32_t hosts_needed(std::int32_t share) const {
    return has_shape() ? hosts_of_shape() : (cores + share - 1) / share;
  }

  // The fewest that could hold it on an empty cluster, or all that it may use if those are too few.
  [[nodiscard]] std::int32_t fewest_hosts(const HostSet* among = nullptr) const;

  // The least that `share` cores of a host keep from other jobs.
  [[nodiscard]] Resources counted(std::int32_t share, PoolId pool) const {
    return {exclusive ? cluster->capacity(pool).cores : share, whole_gpus(), memory_per_host + memory_per_core * share};
  }

  // What it would have of a host on which the share fits. The caller adds the hosts and the level.
  [[nodiscard]] Slice slice(std::int32_t share, const Portion& free, PoolId pool) const {
    Slice own{.pool = pool, .cores = share, .held = Portion(counted(share, pool))};
    if (free.parts() != nullptr) bind(own, *free.parts());
    own.use.gpus_held = gpus_alone(own);
    return own;
  }

  [[nodiscard]] Supply supply(const Portion& free, PoolId pool) const {
    if (!has_shape()) return {.cores = room(free, pool, needs_parts() ? cores : INT32_MAX)};
    if (fits(large.cores, free, pool)) return {.large_hosts = 1, .hosts = 1};
    return {.hosts = small.hosts > 0 && fits(small.cores, free, pool) ? 1 : 0};
  }

  [[nodiscard]] bool met_by(const Supply& supply) const {
    if (!has_shape()) return supply.cores >= cores;
    return supply.large_hosts >= large.hosts && supply.hosts >= hosts_of_shape();
  }

  [[nodiscard]] Supply supply_if_empty() const;
  [[nodiscard]] bool fits_empty() const { return met_by(supply_if_empty()); }
  [[nodiscard]] bool fits_empty_among(const std::function<bool(HostId)>& counts) const;

 private:
  [[nodiscard]] std::int32_t room_in_parts(const Portion& free, PoolId pool, std::int32_t limit) const;
  void bind(Slice& slice, const Parts& free) const;
};

// False when counting cores is enough for every job.
bool any_job_needs_hosts(const JobList& jobs, const Cluster& cluster);

}  // namespace joulesim
