// Seeded random numbers. Unlike the standard library's distributions, they are the same with every compiler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace joulesim {

// From 64 random bits: between 0 and 1, and neither.
constexpr double uniform_from(std::uint64_t bits) { return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52; }

class Draws {
 public:
  // Those of one seed and different purposes are independent.
  Draws(std::uint64_t seed, std::string_view purpose);

  // Between 0 and 1, and neither.
  double uniform();
  // From 0 to `count` - 1.
  std::size_t below(std::size_t count);
  // With mean 0 and standard deviation 1.
  double normal();
  // A place in `sums`, which are running totals of weights.
  std::size_t weighted(const std::vector<double>& sums);

  template <class Item>
  const Item& one_of(const std::vector<Item>& items) {
    return items[below(items.size())];
  }
  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t next();

  std::uint64_t seed_;
  std::uint64_t count_ = 0;
};

}  // namespace joulesim
