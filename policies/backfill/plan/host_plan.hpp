// An availability profile for each host, used by Plan when it matters on which hosts a job runs.
#pragma once

#include <optional>

#include "policies/backfill/plan/booking.hpp"
#include "policies/backfill/plan/profile.hpp"
#include "policies/placement/selection.hpp"

namespace joulesim {

class HostPlan {
 public:
  explicit HostPlan(const State& state);

  // Resets each profile to the host's currently free resources, for all future time.
  void reset();
  // Frees a running job's allocation from `time` on. Call it in order of time, and before any book().
  void release(Time time, const Allocation& allocation);

  [[nodiscard]] HostResources room(HostId host, Time from, Time to) const { return profiles_[host].least(from, to); }
  [[nodiscard]] bool holds(const Allocation& allocation, Time from, Time to) const;
  void book(const Booking& booking);
  void cancel(const Booking& booking);
  std::optional<Booking> earliest(JobId job, Duration length, Time from);

 private:
  // Chooses among the hosts that can contribute. Those with the fewest free cores now, so of least use, come first.
  Booking choose_hosts(JobId job, const Demand& demand, Time start, Time end);

  const State& state_;
  IdVector<HostId, Profile<HostResources>> profiles_;
  IdVector<HostId, Supply> supplies_;  // In earliest(): the most that each host can give until its profile's next step.
  IdVector<PoolId, PState> no_pstates_;
  Selection selection_;
};

}  // namespace joulesim
