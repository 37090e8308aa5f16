#include "policies/sleep/wake_ahead.hpp"

#include <algorithm>

namespace joulesim {

// Reservations that are already due are dropped: their jobs wait for something other than hosts.
void WakeAhead::expect(std::vector<Reservation> reservations) {
  reservations_ = std::move(reservations);
  std::erase_if(reservations_, [&](const Reservation& any) { return any.time <= state_.now; });
  if (reservations_.size() > 1) std::ranges::stable_sort(reservations_, {}, &Reservation::time);
}

Time WakeAhead::stay_awake_until() const {
  for (const Reservation& reservation : reservations_) {
    if (reservation.time >= state_.now)
      return reservation.time - lead_ < state_.now ? reservation.time + Duration{1} : state_.now;
  }
  return state_.now;
}

Time WakeAhead::review(Control& control) const {
  Time next = never;
  std::int64_t cores_ahead = 0;
  for (const Reservation& reservation : reservations_) {
    if (state_.free_resources.free_cores(WakeClass::asleep) == 0) break;
    if (reservation.time - lead_ > state_.now) return std::min(next, reservation.time - lead_);
    if (reservation.time > state_.now) next = std::min(next, wake_for(reservation, cores_ahead, control));
    cores_ahead += state_.jobs.request(reservation.job).cores;
  }
  return next;
}

Time WakeAhead::wake_for(const Reservation& reservation, std::int64_t cores_ahead, Control& control) const {
  const Demand demand(state_.jobs.request(reservation.job), state_.cluster);
  SupplyTally supply = state_.profile.supply_at(reservation.time, demand, WakeClass::waking);
  const Supply taken{.cores = cores_ahead};
  Time next = never;
  const auto add = [&](HostId host) {
    const Supply own =
        demand.may_use(host) ? demand.supply(state_.free_resources.free(host), state_.cluster.pool_of(host)) : Supply{};
    if (own == Supply{}) return false;
    const HostState& sleeper = state_.hosts[host];
    if (sleeper.ready(state_.now) >= reservation.time) {
      control.wake({host, host + 1});
    } else {
      next = std::min(next, reservation.time - sleeper.boot);
    }
    supply.add(state_.cluster.pool_of(host), own);
    return supply.is_enough(taken);
  };
  if (!supply.is_enough(taken)) state_.free_resources.fullest_first(state_.cluster.hosts(), 1, add, WakeClass::asleep);
  return next;
}

}  // namespace joulesim
