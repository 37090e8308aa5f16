// Seeded random draws for each host, so that runs with different policies see the same failures.
#pragma once

#include <cstdint>

#include "base/ids.hpp"
#include "base/units.hpp"

namespace joulesim {

struct HostRandom {
  enum class Of : std::uint8_t { resume, failure, reclaim };

  std::uint64_t seed = 0;
  Of what = Of::resume;

  // Returns the host's `nth` draw, uniform in (0, 1). The same arguments always give the same value.
  [[nodiscard]] double uniform(HostId host, std::uint64_t nth) const;
  // Returns the host's `nth` waiting time, which is exponentially distributed with that mean, and never zero.
  [[nodiscard]] Duration wait(Duration mean, HostId host, std::uint64_t nth) const;
};

}  // namespace joulesim
