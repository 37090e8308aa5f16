// The metrics whose definitions have changed since a stored run or baseline was made.
#pragma once

#include <string_view>

#include "results/compare/sample.hpp"

namespace joulesim {

// True if one of the two is of an earlier revision of the model, in which that metric meant something else for runs
// like these.
bool is_redefined(std::string_view metric, const Sample& a, const Sample& b, const Trim& trim);

}  // namespace joulesim
