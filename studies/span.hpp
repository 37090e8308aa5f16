// The time that a run's jobs span, and all that grows with it and not with them.
#pragma once

#include "results/result.hpp"
#include "studies/scenario/scenario.hpp"

namespace joulesim {

// Throws InputError if it would have too many bins, failures or window changes. The simulation has bounds of its own,
// since waits can draw the span out, but it comes to them late and knows no line of the scenario.
void require_modest_span(const Scenario& scenario, const Result& result);

}  // namespace joulesim
