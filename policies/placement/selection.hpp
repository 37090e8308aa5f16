// The hosts being gathered for one job. A policy says which come first; this takes only what fits.
#pragma once

#include <cstdint>

#include "models/cluster/demand.hpp"
#include "policies/policy.hpp"

namespace joulesim {

class Selection {
 public:
  // `levels` is where the engine puts each pool's frequency for the job at hand.
  Selection(const State& state, const IdVector<PoolId, Level>& levels);

  // `room`, if given, stands in for what is free. It and `avoid` must outlive the selection's use.
  void begin(const Demand& demand, const HostFilter& avoid, const HostRoom* room = nullptr);
  // Gives back every host, to try another way.
  void clear();

  [[nodiscard]] const Demand& demand() const { return demand_; }
  [[nodiscard]] const Level& level(PoolId pool) const { return levels_[pool]; }
  [[nodiscard]] std::int32_t missing_cores() const { return missing_cores_; }
  [[nodiscard]] bool complete() const { return missing_cores_ == 0; }
  [[nodiscard]] const Allocation& allocation() const { return allocation_; }

  // The cores that take() would put on this host.
  [[nodiscard]] std::int32_t share_of(HostId host) const;
  // Takes the host's share, if it has one, and tells whether the selection is now complete.
  bool take(HostId host);
  // For a job without a shape: takes empty ones of these hosts of one pool, lowest first, as long as it uses each to
  // the full.
  void take_whole_hosts(HostRange hosts, Tier tier = Tier::awake);
  // Grid Engine's $round_robin: a core on each host in turn, the emptiest first.
  void deal();

  // Moves the result, sorted by host, to `allocation`. Only begin() may follow.
  void finish(Allocation& allocation);

 private:
  [[nodiscard]] std::int32_t share_of(HostId host, const Portion& free) const;
  void add(HostRange hosts, std::int32_t cores);

  const State& state_;
  const IdVector<PoolId, Level>& levels_;
  Demand demand_;
  const HostFilter* avoid_ = nullptr;  // Null when no host is to be avoided.
  const HostRoom* room_ = nullptr;
  std::int32_t missing_cores_ = 0;
  std::int32_t missing_large_ = 0;
  std::int32_t missing_small_ = 0;
  Allocation allocation_;
  IdVector<HostId, std::uint8_t> taken_;
};

}  // namespace joulesim
