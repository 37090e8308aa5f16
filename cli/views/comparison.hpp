// What `compare` prints.
#pragma once

#include <string>
#include <vector>

#include "results/compare/comparison.hpp"

namespace joulesim::cli {

void print_comparison(const Comparison& comparison);
// The top level of the JSON compares B with A. The comparisons of C and later sides are listed under `others`.
std::string comparison_as_json(const Comparison& comparison);
void print_comparison_as_json(const Comparison& comparison);
// Returns the warnings of each run, followed by those about the comparison itself.
std::vector<std::string> warnings_of(const Comparison& comparison);

}  // namespace joulesim::cli
