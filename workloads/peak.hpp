// Finds the most that is in use at once.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/units.hpp"

namespace joulesim {

class Peak {
 public:
  // A use of no length overlaps no other, but counts by itself.
  void add(Time start, Time end, std::int64_t amount);
  std::int64_t most();
  [[nodiscard]] std::int64_t largest_use() const { return largest_use_; }

 private:
  std::vector<std::pair<Time, std::int64_t>> changes_;
  std::int64_t largest_use_ = 0;
};

}  // namespace joulesim
