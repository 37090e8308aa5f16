// What is free on each host from now on, for plans in which it matters where a job runs.
#pragma once

#include <optional>
#include <vector>

#include "policies/backfill/plan/booking.hpp"
#include "policies/backfill/plan/profile.hpp"
#include "policies/placement/selection.hpp"

namespace joulesim {

class HostPlan {
 public:
  explicit HostPlan(const State& state);

  // To what is free now, for ever.
  void reset();
  // In order of time, and before any booking.
  void release(Time time, const Allocation& allocation);

  [[nodiscard]] Portion room(HostId host, Time from, Time to) const { return profiles_[host].least(from, to); }
  [[nodiscard]] bool holds(const Allocation& allocation, Time from, Time to) const;
  void book(const Booking& booking);
  void cancel(const Booking& booking);
  std::optional<Booking> earliest(JobId job, Duration length, Time from);

 private:
  // Of the hosts that can give something, those that are of least use until then come first.
  Booking choose_hosts(JobId job, const Demand& demand, Time start, Time end);

  const State& state_;
  IdVector<HostId, Profile<Portion>> profiles_;
  IdVector<HostId, Supply> supplies_;  // In a search: the most that each host can give until its next step.
  IdVector<PoolId, Level> no_levels_;
  Selection selection_;
};

}  // namespace joulesim
