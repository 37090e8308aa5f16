// Sorts jobs by submit time, and perturbs submit times at random ("input shaking").
#pragma once

#include <cstdint>

#include "models/job.hpp"

namespace joulesim {

void sort_by_submit(Workload& workload);  // Jobs with equal submit times keep their order.

struct Shake {
  Duration most{};
  std::uint64_t seed = 0;
};

// Moves each submit time by whole seconds, up to `most` either way (Tsafrir, Ouaknine and Feitelson 2007). An array's
// tasks move together. The first job stays and no job leaves the original span, so times like "+1d" keep their meaning.
void shake_submits(Workload& workload, Shake shake);

}  // namespace joulesim
