// Guesses what the scenario fails to model, from the differences between the recorded and the simulated schedule.
#pragma once

#include <cmath>

#include "results/fidelity/fidelity.hpp"
#include "results/fidelity/schedule.hpp"

namespace joulesim {

// True if the simulated wait is off by more than a tenth of the recorded one, plus two seconds.
inline bool is_far_from_record(const SimulatedAndRecorded& wait) {
  return std::abs(wait.simulated - wait.recorded) > 0.1 * wait.recorded + 2;
}

// Fills in `fidelity.hints`. The waits and the energy in `fidelity` must already be set.
void add_hints(const FinishedRun& run, const Schedule& recorded, const Schedule& simulated, Fidelity& fidelity);

}  // namespace joulesim
