// The order of submission, and seeded shakes of it.
#pragma once

#include <cstdint>

#include "models/job.hpp"

namespace joulesim {

// Jobs of one instant keep their order.
void sort_by_submit(Workload& workload);

struct Shake {
  Duration most{};
  std::uint64_t seed = 0;
};

// Moves each submit by whole seconds, up to `most` either way (Tsafrir, Ouaknine and Feitelson 2007). The tasks of an
// array move together. The first job stays and none leaves the span of the submits, so "+1d" means what it did.
void shake_submits(Workload& workload, Shake shake);

}  // namespace joulesim
