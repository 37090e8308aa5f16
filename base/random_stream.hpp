// Seeded random numbers. Unlike the standard library's distributions, they are the same with every compiler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace joulesim {

// Maps 64 random bits to a uniform number in the open interval (0, 1).
constexpr double uniform_from(std::uint64_t bits) { return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52; }

class RandomStream {
 public:
  // Streams with the same seed and different purposes are independent.
  RandomStream(std::uint64_t seed, std::string_view purpose);

  double uniform();                      // In the open interval (0, 1).
  std::size_t below(std::size_t count);  // Uniform from 0 to `count` - 1.
  double normal();                       // With mean 0 and standard deviation 1.
  // Draws an index with probability proportional to its weight. `sums` holds the cumulative weights.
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
