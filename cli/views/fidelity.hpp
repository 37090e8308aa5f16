// `compare --recorded`, as text and as JSON.
#pragma once

#include <span>

#include "results/compare/comparison.hpp"

namespace joulesim::cli {

void print_fidelity(std::span<const Side> sides, const Trim& trim);
void print_fidelity_as_json(std::span<const Side> sides, const Trim& trim);

}  // namespace joulesim::cli
