// Counts the real cores that this process may use, going by its CPU affinity mask.
#pragma once

#include <sched.h>

#include <cstddef>

namespace joulesim {

inline std::size_t available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores)) : 1;
}

}  // namespace joulesim
