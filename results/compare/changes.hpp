// The change of each figure from one run to another, with its interval and what that alone says of it.
#pragma once

#include <vector>

#include "results/compare/comparison.hpp"

namespace joulesim {

// It fills in the metrics, the window and whether there are blocks.
Contrast contrast_of_metrics(const Samples& a, const Samples& b);
// The mean wait of each group of that kind that both runs have.
std::vector<GroupChange> changes_of_groups(Group::Kind kind, const Samples& a, const Samples& b);

}  // namespace joulesim
