// Guesses, from where the record and a run part, what the model lacks.
#pragma once

#include "results/fidelity/fidelity.hpp"
#include "results/fidelity/schedule.hpp"

namespace joulesim {

// `fidelity` has its waits and energy.
void add_hints(const FinishedRun& run, const Schedule& recorded, const Schedule& simulated, Fidelity& fidelity);

}  // namespace joulesim
