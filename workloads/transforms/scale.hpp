// Scales jobs' core counts and run times, and changes the accuracy of their walltime limits.
#pragma once

#include <cstdint>

#include "models/job.hpp"

namespace joulesim {

// A fractional core count is rounded up or down at random, so that the mean is right. Every job keeps at least one.
void scale_cores(Workload& workload, double factor, std::uint64_t seed);
void scale_runtimes(Workload& workload, double factor);  // Scales the walltime limits too.

// Multiplies the amount by which each limit exceeds the job's run time.
void scale_limit_slack(Workload& workload, double factor);
// Sets each limit to `factor` times the job's run time.
void set_limits_by_runtime(Workload& workload, double factor);

}  // namespace joulesim
