// What `compare` prints.
#pragma once

#include "results/compare/comparison.hpp"

namespace joulesim::cli {

void print_comparison(const Comparison& comparison);
// B against A is at the top, and the same for C and later under `others`.
void print_comparison_as_json(const Comparison& comparison);

}  // namespace joulesim::cli
