// Grid Engine's -binding: the cores that a pattern names on one host.
#pragma once

#include <cstdint>
#include <optional>

#include "models/binding/wishes.hpp"

namespace joulesim {

// `count` cores of `free`: those of the pattern, and the lowest others if it names too few. Nothing if the pattern's
// cores are not free, or do not exist.
std::optional<CoreSet> follow(const CorePattern& pattern, const Topology& topology, const CoreSet& free,
                              std::int32_t count);

}  // namespace joulesim
