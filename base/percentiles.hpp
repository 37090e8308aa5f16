// Percentiles by nearest rank.
#pragma once

#include <cstddef>

namespace joulesim {

// Returns the 0-based index of a percentile among `count` sorted values. Neither argument may be 0.
constexpr std::size_t place_of_percentile(std::size_t count, std::size_t percent) {
  return (count * percent + 99) / 100 - 1;
}

}  // namespace joulesim
