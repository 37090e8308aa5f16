// What `compare` prints.
#pragma once

#include <string>
#include <vector>

#include "results/compare/comparison.hpp"

namespace joulesim::cli {

void print_comparison(const Comparison& comparison);
// B against A is at the top, and the same for C and later under `others`.
std::string comparison_as_json(const Comparison& comparison);
void print_comparison_as_json(const Comparison& comparison);
// Those of its runs, and about the comparison itself.
std::vector<std::string> warnings_of(const Comparison& comparison);

}  // namespace joulesim::cli
