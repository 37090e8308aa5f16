// A bounded search through the combinations of a few masks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "models/topology/mask.hpp"

namespace joulesim {

// Returns the first union of `count` masks that `accept` approves, trying the masks at the front first. The search is
// exhaustive for up to 16 masks. With more masks it may give up, after 20,000 combinations, and return nullopt.
template <class Tag, class Accept>
std::optional<Mask<Tag>> first_union(std::span<const Mask<Tag>> masks, std::size_t count, Accept accept) {
  constexpr std::int32_t most_tries = 20'000;
  if (count > masks.size()) return std::nullopt;
  std::vector<std::uint8_t> picked(masks.size());
  std::fill_n(picked.begin(), count, 1);
  for (std::int32_t tries = 0; tries < most_tries; ++tries) {
    Mask<Tag> all;
    for (std::size_t at = 0; at < masks.size(); ++at) {
      if (picked[at] != 0) all |= masks[at];
    }
    if (accept(all)) return all;
    if (!std::ranges::prev_permutation(picked).found) break;
  }
  return std::nullopt;
}

}  // namespace joulesim
