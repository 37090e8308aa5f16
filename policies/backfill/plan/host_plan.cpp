#include "policies/backfill/plan/host_plan.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "models/cluster/supply_tally.hpp"

namespace joulesim {

HostPlan::HostPlan(const State& state)
    : state_(state), no_pstates_(state.cluster.pools().size()), selection_(state, no_pstates_) {}

void HostPlan::reset() {
  profiles_.resize(state_.cluster.hosts().size());
  for (const HostId host : profiles_.ids()) profiles_[host].reset(state_.now, state_.free_resources.free(host));
}

void HostPlan::release(Time time, const Allocation& allocation) {
  for (const AllocationChunk& chunk : allocation) {
    for (const HostId host : chunk.hosts) profiles_[host].release(time, chunk.held);
  }
}

bool HostPlan::holds(const Allocation& allocation, Time from, Time to) const {
  for (const AllocationChunk& chunk : allocation) {
    for (const HostId host : chunk.hosts) {
      if (!state_.free_resources.is_open(host) || !room(host, from, to).holds(chunk.held)) return false;
    }
  }
  return !allocation.empty();
}

void HostPlan::book(const Booking& booking) {
  for (const AllocationChunk& chunk : booking.hosts) {
    for (const HostId host : chunk.hosts) profiles_[host].take(booking.start, booking.end, chunk.held);
  }
}

void HostPlan::cancel(const Booking& booking) {
  for (const AllocationChunk& chunk : booking.hosts) {
    for (const HostId host : chunk.hosts) profiles_[host].give_back(booking.start, booking.end, chunk.held);
  }
}

// A host's contribution can rise only at a step of its own profile. So the search moves from step to step with an upper
// bound on the total, and computes the exact total only when the bound is enough for the job.
std::optional<Booking> HostPlan::earliest(JobId job, Duration length, Time from) {
  const Cluster& cluster = state_.cluster;
  const Demand demand(state_.jobs.request(job), cluster);
  supplies_.assign(profiles_.size(), {});
  SupplyTally all(demand, state_.now);
  const auto measure = [&](HostId host, Time start) {
    const Supply supply = demand.supply(room(host, start, end_after(start, length)), cluster.pool_of(host));
    all.add(cluster.pool_of(host), supply - std::exchange(supplies_[host], supply));
  };
  using Turn = std::pair<Time, HostId>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  const auto visit = [&](HostId host, Time start) {
    measure(host, start);
    const Profile<HostResources>& profile = profiles_[host];
    if (const std::size_t next = profile.step_at(start) + 1; next < profile.steps().size())
      turns.emplace(profile.steps()[next].from, host);
  };
  const auto is_enough = [&](Time start) {
    for (HostId host; all.is_enough() && host < cluster.hosts().last; ++host) {
      if (supplies_[host] != Supply{}) measure(host, start);
    }
    return all.is_enough();
  };

  for (const HostId host : cluster.hosts()) {
    if (state_.free_resources.is_open(host) && demand.may_use(host)) visit(host, from);
  }
  Time start = from;
  while (!is_enough(start)) {
    if (turns.empty()) return std::nullopt;
    for (start = turns.top().first; !turns.empty() && turns.top().first == start;) {
      const HostId host = turns.top().second;
      turns.pop();
      visit(host, start);
    }
  }
  if (const SpeedBand* band = all.sufficient_band()) {
    for (const HostId host : cluster.hosts()) {
      if (!band->holds(cluster.pool(cluster.pool_of(host)).speed)) supplies_[host] = {};
    }
  }
  return choose_hosts(job, demand, start, end_after(start, length));
}

Booking HostPlan::choose_hosts(JobId job, const Demand& demand, Time start, Time end) {
  std::vector<HostId> hosts;
  for (const HostId host : supplies_.ids()) {
    if (supplies_[host] != Supply{}) hosts.push_back(host);
  }
  std::ranges::stable_sort(hosts, {}, [&](HostId host) { return state_.free_resources.free(host).cores; });
  const HostRoom room_then = [&](HostId host) { return room(host, start, end); };
  const HostFilter no_host;
  selection_.begin(demand, no_host, &room_then);
  for (const HostId host : hosts) {
    if (selection_.take(host)) break;
  }
  Booking booking{job, start, end};
  selection_.finish(booking.hosts);
  booking.cores = cores_held(booking.hosts);
  return booking;
}

}  // namespace joulesim
