#include "base/random_stream.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace joulesim {

RandomStream::RandomStream(std::uint64_t seed, std::string_view purpose)
    : seed_(XXH3_64bits_withSeed(purpose.data(), purpose.size(), seed)) {}

std::uint64_t RandomStream::next() {
  ++count_;
  return XXH3_64bits_withSeed(&count_, sizeof count_, seed_);
}

double RandomStream::uniform() { return uniform_from(next()); }

std::size_t RandomStream::below(std::size_t count) { return next() % count; }

// The Box-Muller transform.
double RandomStream::normal() {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

std::size_t RandomStream::weighted(const std::vector<double>& sums) {
  return static_cast<std::size_t>(std::ranges::lower_bound(sums, uniform() * sums.back()) - sums.begin());
}

}  // namespace joulesim
