// What `explain` prints.
#pragma once

#include "studies/replay/explain.hpp"

namespace joulesim::cli {

void print_explanation(const Explanation& job);
void print_explanation_as_json(const Explanation& job);

}  // namespace joulesim::cli
