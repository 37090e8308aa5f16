// A reservation within a Plan: the time interval and the resources set aside for one job.
#pragma once

#include <cstdint>

#include "models/cluster/allocation.hpp"

namespace joulesim {

// The duration of a job that has no known end.
inline constexpr Duration endless = Duration::max();

// The end of a reservation. Even a zero-length job occupies one microsecond.
constexpr Time end_after(Time start, Duration length) {
  if (length == endless || start > latest_time) return never;
  return start + std::max(length, Duration{1});
}

struct Booking {
  JobId job;
  Time start;
  Time end;
  std::int64_t cores = 0;
  Allocation hosts;  // Empty in a plan that only counts cores.
};

}  // namespace joulesim
