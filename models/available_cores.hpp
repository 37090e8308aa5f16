// The cores of the machine that joulesim itself runs on.
#pragma once

#include <sched.h>

#include <cstddef>

namespace joulesim {

// Those that this process may use.
inline std::size_t available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores)) : 1;
}

}  // namespace joulesim
