// A comparison of runs, with the settings in which they differ.
#pragma once

#include "studies/compare/sides.hpp"

namespace joulesim {

// Simulates the sides and replicas that are not stored, and compares each side with the first.
Comparison compare(Sides& sides, const ParallelOptions& parallel);

}  // namespace joulesim
