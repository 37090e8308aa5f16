// A scenario with its traces read and its simulation ready at the first submit. Runs and replays both begin here.
#pragma once

#include <optional>

#include "studies/features.hpp"

namespace joulesim {

// Only one may exist at a time. See Simulation.
class Experiment {
 public:
  // With `strict`, a damaged record is an error.
  Experiment(Scenario given, bool strict);
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  Scenario scenario;
  Result result;  // Without what a run adds.
  Features features;
  std::optional<Simulation> simulation;
};

}  // namespace joulesim
