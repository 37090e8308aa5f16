// Finds out which resource a pending job lacks. Each call scans every host, so do not use these in a scheduling pass.
#pragma once

#include "sim/rules/rules.hpp"

namespace joulesim {

// True if the job fits now on the open hosts that `barred` does not exclude, within `limit`. Either may be empty.
bool fits_within(const State& state, JobId job, const HostFilter& barred, const HostLimit& limit);

// Names closed hosts if the job would fit with them, or else the first of cores, memory and GPUs that is too scarce.
Verdict what_is_scarce(const State& state, JobId job);

}  // namespace joulesim
