// Sorts a list whose order has changed little since it was last sorted.
#pragma once

#include <algorithm>
#include <cstddef>

namespace joulesim {

// Takes one comparison for each item that is still in place, and falls back on std::sort if many are not.
template <class Items, class Less>
void sort_nearly_sorted(Items& items, Less less) {
  std::size_t moves_left = 16 + items.size() / 4;
  for (auto item = items.begin(); item != items.end(); ++item) {
    if (item == items.begin() || !less(*item, *(item - 1))) continue;
    if (moves_left-- == 0) return std::sort(items.begin(), items.end(), less);
    const auto moved = *item;
    const auto place = std::upper_bound(items.begin(), item, moved, less);
    std::move_backward(place, item, item + 1);
    *place = moved;
  }
}

}  // namespace joulesim
