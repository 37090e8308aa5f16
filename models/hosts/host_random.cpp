#include "models/hosts/host_random.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/random_stream.hpp"

namespace joulesim {

double HostRandom::uniform(HostId host, std::uint64_t nth) const {
  const std::array<std::uint64_t, 3> words{static_cast<std::uint64_t>(what), host.value, nth};
  return uniform_from(XXH3_64bits_withSeed(words.data(), sizeof words, seed));
}

Duration HostRandom::wait(Duration mean, HostId host, std::uint64_t nth) const {
  return std::max(Duration{1}, from_seconds(-to_seconds(mean) * std::log(uniform(host, nth))));
}

}  // namespace joulesim
