// The time that a run's jobs span, and all that grows with it and not with them.
#pragma once

#include "results/result.hpp"
#include "studies/scenario/scenario.hpp"

namespace joulesim {

// Warns of stray timestamps. Throws InputError if so long a span would have too many bins, failures or window changes.
void review_span(Scenario& scenario, const Result& result);

}  // namespace joulesim
