// What a plan sets aside for one job.
#pragma once

#include <cstdint>

#include "models/cluster/allocation.hpp"

namespace joulesim {

// As the length of a job that nothing says will end.
inline constexpr Duration endless = Duration::max();

// Even the shortest job takes up an instant.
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
