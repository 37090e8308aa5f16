// The hardware: pools of equal hosts, numbered one after another. It does not change during a run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/binding/wishes.hpp"
#include "models/cluster/gpu.hpp"
#include "models/cluster/network.hpp"
#include "models/cluster/portion.hpp"
#include "models/cluster/speed_band.hpp"
#include "models/hosts/pool_rules.hpp"
#include "models/ids.hpp"
#include "models/units.hpp"

namespace joulesim {

inline constexpr std::int32_t most_hosts = 10'000'000;
inline constexpr std::int32_t most_cores_in_a_host = 1'000'000;

// One row of a DVFS table.
struct Level {
  Frequency frequency;
  Watts busy;  // The whole host, with every core busy.

  bool operator==(const Level&) const = default;
};

// What it takes to have one host, apart from its power.
struct Ownership {
  std::optional<double> price;
  std::optional<double> embodied_kg;  // CO2e.
  Duration lifetime{};
};

struct Pool {
  std::string name;
  std::int32_t count = 1;
  std::vector<std::string> host_names;  // Empty: the pool's name and a number from 1.
  std::int32_t cores = 1;
  std::int32_t sockets = 1;
  std::int32_t numa_nodes = 1;
  std::int32_t threads = 1;          // In the whole host.
  std::optional<HostLayout> layout;  // None: the counts divide evenly.
  std::optional<Bytes> memory;       // None: unlimited.
  Bandwidth memory_bandwidth;        // Of each NUMA node. Zero: unlimited.
  double remote_memory_penalty = 0;  // What is added to a job's run time, as a share, if all its memory is remote.
  double speed = 1;
  Watts idle;
  std::vector<Level> levels;  // Lowest frequency first.
  Frequency default_frequency;
  Unit dvfs_domain = Unit::core;
  std::optional<std::int32_t> gpus;  // None in every pool: GPUs are unlimited and draw nothing.
  GpuModel gpu;
  GpuLinks nvlinks;
  std::vector<SleepState> sleep_states;
  HostRules rules;
  std::optional<CloudTerms> cloud;
  Ownership ownership;

  // Null when the table lacks that frequency.
  [[nodiscard]] const Level* level_at(Frequency frequency) const;
  // The highest frequency that is not above `wanted`, or else the lowest.
  [[nodiscard]] Frequency at_most(Frequency wanted) const;
  // A host that is on and runs nothing, with its GPUs.
  [[nodiscard]] Watts resting_power() const { return idle + gpu.idle * gpus.value_or(0); }
};

// Some of the hosts, such as those of a queue.
struct HostSet {
  IdVector<HostId, std::uint8_t> holds;
  IdVector<PoolId, std::int32_t> count;
};

// A null set stands for every host.
inline bool is_among(HostId host, const HostSet* set) { return set == nullptr || set->holds[host] != 0; }

// A host group or a compute unit of LSF.
struct HostGroup {
  std::string name;
  std::vector<HostId> hosts;  // In order.
  bool is_compute_unit = false;
  bool condensed = false;  // `bhosts` shows it as one row.
};

class Cluster {
 public:
  explicit Cluster(std::vector<Pool> pools);

  [[nodiscard]] const IdVector<PoolId, Pool>& pools() const { return pools_; }
  [[nodiscard]] const Pool& pool(PoolId pool) const { return pools_[pool]; }
  [[nodiscard]] PoolId pool_of(HostId host) const { return pool_of_[host]; }
  [[nodiscard]] HostRange hosts() const { return pool_of_.ids(); }
  [[nodiscard]] HostRange hosts(PoolId pool) const { return hosts_[pool]; }
  [[nodiscard]] std::string host_name(HostId host) const;
  // What one empty host has for jobs. Unlimited memory is an amount that no job exhausts.
  [[nodiscard]] const Portion& capacity(PoolId pool) const { return capacity_[pool]; }
  [[nodiscard]] std::int64_t cores() const { return cores_; }
  [[nodiscard]] bool counts_memory() const { return counts_memory_; }
  [[nodiscard]] bool counts_gpus() const { return counts_gpus_; }
  [[nodiscard]] std::int64_t gpus() const;

  // Before a run. From then on every job has cores, bytes and GPUs of its own, and not only counts of them.
  void bind_jobs(Distribution between_jobs);
  [[nodiscard]] bool binds_jobs() const { return !topologies_.empty(); }
  // These two only if it does.
  [[nodiscard]] const Topology& topology(PoolId pool) const { return topologies_[pool]; }
  [[nodiscard]] Distribution distribution() const { return distribution_; }

  // The fastest first. Any pools whose speeds differ by at most 10% are together in one of them.
  [[nodiscard]] const std::vector<SpeedBand>& speed_bands() const { return speed_bands_; }

  // The time from which the scenario's events keep the host closed for good, or `never`.
  [[nodiscard]] Time lost_at(HostId host) const { return lost_at_.empty() ? never : lost_at_[host]; }
  // Before a run.
  void set_losses(IdVector<HostId, Time> times) { lost_at_ = std::move(times); }

  // True if some pool has a JL/U.
  [[nodiscard]] bool limits_users() const { return limits_users_; }
  [[nodiscard]] const std::vector<HostGroup>& groups() const { return groups_; }
  [[nodiscard]] bool has_compute_units() const { return std::ranges::any_of(groups_, &HostGroup::is_compute_unit); }

  // Before a run.
  void add_group(HostGroup group) { groups_.push_back(std::move(group)); }
  void connect(Network network) { network_ = std::move(network); }
  [[nodiscard]] const std::optional<Network>& network() const { return network_; }

  // Null for every host.
  [[nodiscard]] const HostSet* host_set(HostSetId id) const {
    return id == HostSetId{} ? nullptr : &host_sets_[id.value - 1];
  }
  // Before a run. Equal sets get one id.
  HostSetId add_host_set(IdVector<HostId, std::uint8_t> holds);

 private:
  IdVector<PoolId, Pool> pools_;
  IdVector<PoolId, HostRange> hosts_;
  IdVector<PoolId, Portion> capacity_;
  IdVector<HostId, PoolId> pool_of_;
  std::vector<HostSet> host_sets_;
  std::vector<HostGroup> groups_;
  std::vector<SpeedBand> speed_bands_;
  IdVector<HostId, Time> lost_at_;
  IdVector<PoolId, Topology> topologies_;
  Distribution distribution_ = Distribution::any;
  std::optional<Network> network_;
  std::int64_t cores_ = 0;
  bool counts_memory_;
  bool counts_gpus_;
  bool limits_users_ = false;
};

}  // namespace joulesim
