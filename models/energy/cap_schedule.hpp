// A power cap over time: constant, in dated steps, or in weekly windows.
#pragma once

#include <limits>
#include <vector>

#include "models/text/calendar.hpp"
#include "models/units.hpp"

namespace joulesim {

inline constexpr Watts no_cap{std::numeric_limits<double>::infinity()};

// With room for the rounding of sums, so that a load that equals the cap is within it.
constexpr bool within(Watts power, Watts cap) { return power <= cap * (1 + 1e-12); }

class CapSchedule {
 public:
  struct Step {
    Time from;
    Watts cap;
  };

  // In local time since Monday 00:00. It may run on into the next week.
  struct Window {
    Duration from{};
    Duration length{};
    Watts cap;
  };

  struct Span {
    Watts cap;
    Time until;
  };

  // In order. The first also holds before its time, and the last for ever.
  explicit CapSchedule(std::vector<Step> steps);
  // Where windows overlap, the lowest counts.
  CapSchedule(Watts outside, std::vector<Window> windows, TimeZone zone);

  [[nodiscard]] Span at(Time time) const;
  [[nodiscard]] Watts lowest() const { return lowest_; }
  [[nodiscard]] bool is_weekly() const { return !windows_.empty(); }

 private:
  [[nodiscard]] Span in_week(Time time) const;

  std::vector<Step> steps_;
  std::vector<Window> windows_;
  TimeZone zone_;
  Watts lowest_;
};

}  // namespace joulesim
