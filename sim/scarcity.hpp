// What the hosts lack for a job that does not fit. Each answer looks at every host, so it is not for a pass.
#pragma once

#include "policies/policy.hpp"

namespace joulesim {

// On what is free on the open hosts that `barred` does not pick, within `limit`. Either may be empty.
bool fits_within(const State& state, JobId job, const HostFilter& barred, const HostLimit& limit);

// Closed hosts if it would fit with those, or else the first of cores, memory and GPUs that is too scarce.
Verdict what_is_scarce(const State& state, JobId job);

}  // namespace joulesim
