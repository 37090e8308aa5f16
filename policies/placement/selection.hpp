// An allocation under construction. The placement policy proposes hosts in order, and Selection takes only what fits.
#pragma once

#include <cstdint>

#include "models/cluster/demand.hpp"
#include "policies/policy.hpp"

namespace joulesim {

class Selection {
 public:
  // `pstates` is where the engine stores each pool's P-state for the job being placed.
  Selection(const State& state, const IdVector<PoolId, PState>& pstates);

  // Called by the engine. `room`, if given, replaces the free resources. It and `avoid` must outlive the selection.
  void begin(const Demand& demand, const HostFilter& avoid, const HostRoom* room = nullptr);
  // Drops all selected hosts, so that the policy can try another choice.
  void clear();

  [[nodiscard]] const Demand& demand() const { return demand_; }
  [[nodiscard]] const PState& pstate(PoolId pool) const { return pstates_[pool]; }
  // What a host must have free to take any part of the job.
  [[nodiscard]] FreeResourceIndex::Least least() const { return {demand_.smallest_share(), demand_.smallest_memory()}; }
  [[nodiscard]] std::int32_t missing_cores() const { return missing_.cores; }
  [[nodiscard]] bool complete() const { return missing_.cores == 0; }
  [[nodiscard]] const Allocation& allocation() const { return allocation_; }

  // The cores that take() would put on this host.
  [[nodiscard]] std::int32_t share_of(HostId host) const;
  // Adds share_of(host) cores on this host, which may be none. Returns true if the selection is now complete.
  bool take(HostId host);
  // Takes empty hosts from `hosts`, which are of one pool, lowest first, for as long as the job fills each one. Does
  // nothing for a job with a shape, that is, a fixed number of hosts or of cores on each.
  void take_whole_hosts(HostRange hosts, WakeClass wake_class = WakeClass::awake);
  // Grid Engine's $round_robin: a core on each host in turn, the emptiest first.
  void deal();

  // Called by the engine. Moves the result, sorted by host, to `allocation`. Only begin() may follow.
  void finish(Allocation& allocation);

 private:
  [[nodiscard]] std::int32_t share_of(HostId host, const HostResources& free) const;
  void add(HostRange hosts, std::int32_t cores);

  const State& state_;
  const IdVector<PoolId, PState>& pstates_;
  Demand demand_;
  const HostFilter* avoid_ = nullptr;  // Null when no host is to be avoided.
  const HostRoom* room_ = nullptr;
  Unplaced missing_;
  Allocation allocation_;
  IdVector<HostId, std::uint8_t> taken_;
};

}  // namespace joulesim
