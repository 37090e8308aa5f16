// Finds the parts of a run whose results reflect the trace's ramp-up, tail or gaps more than the cluster.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/result.hpp"

namespace joulesim {

// The opening words of the caveats about low load at the start of a run (ramp-up) and at its end (drain).
inline constexpr std::string_view ragged_start = "The start is ragged";
inline constexpr std::string_view ragged_end = "The end is ragged";

// Returns a message for each kind of timestamp outlier, for long empty gaps, and for low load at the start or end. Each
// message gives that period's share of the energy, and the setting that would exclude the period.
std::vector<std::string> find_caveats(const Result& result);

}  // namespace joulesim
