// The metrics whose definitions have changed since a stored run or baseline was made.
#pragma once

#include <string_view>

#include "results/compare/sample.hpp"

namespace joulesim {

// True if `a` and `b` come from different model revisions, and the metric's definition changed between those revisions
// in a way that affects these runs.
bool is_redefined(std::string_view metric, const Sample& a, const Sample& b, const Trim& trim);

}  // namespace joulesim
