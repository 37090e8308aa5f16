// Finds the parts of a run that say more about the trace's edges and holes than about the cluster.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/result.hpp"

namespace joulesim {

// How those two caveats begin.
inline constexpr std::string_view ragged_start = "The start is ragged";
inline constexpr std::string_view ragged_end = "The end is ragged";

// Stray timestamps, long empty gaps and a ragged start or end, each with its share of the energy and the setting that
// leaves it out.
std::vector<std::string> find_caveats(const Result& result);

}  // namespace joulesim
