// Time bins of equal width, aligned to multiples of that width since the Unix epoch.
#pragma once

#include <algorithm>
#include <array>

#include "base/units.hpp"

namespace joulesim {

constexpr Time round_down(Time time, Duration width) {
  return time - (time.time_since_epoch() % width + width) % width;
}

// Returns the next larger round bin width. Each round width divides the next, so that bins can be merged exactly.
inline Duration next_width(Duration width) {
  using namespace std::chrono_literals;
  constexpr std::array<Duration, 12> round{5s, 10s, 30s, 1min, 5min, 10min, 30min, 1h, 2h, 6h, 12h, 24h};
  const auto* wider = std::ranges::upper_bound(round, width);
  return wider != round.end() ? *wider : width * 2;
}

}  // namespace joulesim
