// A comparison of runs, with the settings in which they differ.
#pragma once

#include "studies/compare/sides.hpp"

namespace joulesim {

// Runs what is still to be run.
Comparison compare(Sides& sides, const Effort& effort);

}  // namespace joulesim
