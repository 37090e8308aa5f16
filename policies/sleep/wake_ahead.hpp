// Has hosts awake in time for backfill's reservations.
#pragma once

#include <vector>

#include "policies/process.hpp"

namespace joulesim {

class WakeAhead {
 public:
  // `lead` is the longest that a host takes to go down and come up again.
  WakeAhead(const State& state, Duration lead) : state_(state), lead_(lead) {}

  void expect(std::vector<Reservation> reservations);
  // A host that went down before then might not be back for a reservation. Now, if there is none that near.
  [[nodiscard]] Time stay_awake_until() const;
  // Wakes the hosts that are due. Returns when to call it again, or `never`.
  Time review(Control& control) const;

 private:
  Time wake_for(const Reservation& reservation, std::int64_t cores_ahead, Control& control) const;

  const State& state_;
  Duration lead_;
  std::vector<Reservation> reservations_;  // The earliest first.
};

}  // namespace joulesim
