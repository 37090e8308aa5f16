// What the report's charts draw.
#pragma once

#include <string>

#include "results/compare/comparison.hpp"
#include "results/fidelity/fidelity.hpp"

namespace joulesim {

// JSON of at most about 4.5 MB, whatever the number of jobs. web/charts.js reads it.
std::string chart_data(const Comparison& comparison, const std::optional<Fidelity>& of_first);

}  // namespace joulesim
