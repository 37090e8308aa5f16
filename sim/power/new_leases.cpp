#include "sim/power/new_leases.hpp"

#include <utility>

namespace joulesim {

template <class Visit>
void NewLeases::for_each_new(const Allocation& allocation, Visit visit) const {
  for (const Slice& slice : allocation) {
    if (!state_.cluster.pool(slice.pool).cloud) continue;
    for (const HostId host : slice.hosts) {
      if (given_at_ != state_.now || !given_.contains(host)) visit(host);
    }
  }
}

Watts NewLeases::power_of(HostId host) const {
  if (state_.vacancy.tier(host) != Tier::remote) return {};
  return state_.cluster.pool(state_.cluster.pool_of(host)).resting_power();
}

Watts NewLeases::uncounted() const {
  Watts power;
  if (given_at_ != state_.now) return power;
  for (const HostId host : given_) power += power_of(host);
  return power;
}

Watts NewLeases::added_by(const Allocation& allocation) const {
  Watts power;
  for_each_new(allocation, [&](HostId host) { power += power_of(host); });
  return power;
}

void NewLeases::add(const Allocation& allocation) {
  if (std::exchange(given_at_, state_.now) != state_.now) given_.clear();
  for_each_new(allocation, [&](HostId host) { given_.insert(host); });
}

}  // namespace joulesim
