// Makes jobs wider or longer, and their limits better or worse.
#pragma once

#include <cstdint>

#include "models/job.hpp"

namespace joulesim {

// A size between two whole numbers becomes one of them by chance, so that the mean is right.
void scale_cores(Workload& workload, double factor, std::uint64_t seed);
// With their limits.
void scale_runtimes(Workload& workload, double factor);

// Multiplies what each limit has beyond the run time.
void scale_limit_slack(Workload& workload, double factor);
// Makes each limit so many times the run time.
void set_limits_by_runtime(Workload& workload, double factor);

}  // namespace joulesim
