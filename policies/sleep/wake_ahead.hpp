// Wakes hosts in time for the backfill policy's reservations.
#pragma once

#include <vector>

#include "policies/process.hpp"

namespace joulesim {

class WakeAhead {
 public:
  // `lead` is the longest time that any host takes to suspend and resume again.
  WakeAhead(const State& state, Duration lead) : state_(state), lead_(lead) {}

  void expect(std::vector<Reservation> reservations);
  // A host that suspends before this time might not be back for a reservation. Returns now if none is that close.
  [[nodiscard]] Time stay_awake_until() const;
  // Wakes the hosts that must begin to resume now. Returns when to call it again, or `never`.
  Time review(Control& control) const;

 private:
  Time wake_for(const Reservation& reservation, std::int64_t cores_ahead, Control& control) const;

  const State& state_;
  Duration lead_;
  std::vector<Reservation> reservations_;  // The earliest first.
};

}  // namespace joulesim
