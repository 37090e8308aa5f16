// Groups a site's hosts into the pools of its scenario.
#pragma once

#include "workloads/site/draft.hpp"
#include "workloads/trace.hpp"

namespace joulesim {

// Without any listed host that takes jobs, they are inferred from the trace. Returns the names of the pools.
std::vector<std::string> add_pools(const Trace& trace, Draft& draft);

}  // namespace joulesim
