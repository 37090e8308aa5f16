// Finds the parts of a run that say more about the trace's edges and holes than about the cluster.
#pragma once

#include <string>
#include <vector>

#include "results/result.hpp"

namespace joulesim {

// Stray timestamps, long empty gaps and a ragged start or end, each with its share of the energy and the setting that
// leaves it out.
std::vector<std::string> find_caveats(const Result& result);

}  // namespace joulesim
