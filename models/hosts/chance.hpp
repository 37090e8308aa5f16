// Seeded chance that belongs to a host, so that two runs with other policies meet the same failures.
#pragma once

#include <cstdint>

#include "models/ids.hpp"
#include "models/units.hpp"

namespace joulesim {

struct Chance {
  enum class Of : std::uint8_t { resume, failure, reclaim };

  std::uint64_t seed = 0;
  Of what = Of::resume;

  // The host's nth draw, between 0 and 1.
  [[nodiscard]] double uniform(HostId host, std::uint64_t nth) const;
  // Exponentially distributed, and never zero.
  [[nodiscard]] Duration wait(Duration mean, HostId host, std::uint64_t nth) const;
};

}  // namespace joulesim
