#include "workloads/peak.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

namespace joulesim {

void Peak::add(Time start, Time end, std::int64_t amount) {
  largest_use_ = std::max(largest_use_, amount);
  if (end <= start || amount == 0) return;
  changes_.emplace_back(start, amount);
  changes_.emplace_back(end, -amount);
}

std::int64_t Peak::most() {
  boost::sort::pdqsort_branchless(changes_.begin(), changes_.end(),
                                  [](const auto& a, const auto& b) { return a.first < b.first; });
  std::int64_t peak = largest_use_;
  std::int64_t in_use = 0;
  Time last = Time::min();
  for (const auto& [time, change] : changes_) {
    if (std::exchange(last, time) != time) peak = std::max(peak, in_use);  // All of an instant's changes are in.
    in_use += change;
  }
  return peak;
}

}  // namespace joulesim
