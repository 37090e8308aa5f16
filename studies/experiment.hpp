// A scenario with its traces read and its simulation ready at the first submit. Runs and replays both begin here.
#pragma once

#include <optional>

#include "studies/features.hpp"

namespace joulesim {

// A scenario with its traces read. It has no SimGrid engine yet, so workers can be forked from here.
struct LoadedScenario {
  // With `strict`, a damaged record is an error.
  LoadedScenario(Scenario given, bool strict);
  // With the trace of one that differs in nothing that reading depends on.
  LoadedScenario(Scenario given, LoadedScenario alike);

  // From 1. Replica 0 is the run itself.
  void make_replica(std::size_t replica, const Method& method);

  Scenario scenario;
  Trace trace;
  Notes of_reading;  // They are also among the scenario's.
};

// Only one may exist at a time. See Simulation.
class Experiment {
 public:
  explicit Experiment(LoadedScenario loaded);
  Experiment(Scenario given, bool strict) : Experiment(LoadedScenario(std::move(given), strict)) {}
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  Scenario scenario;
  Result result;  // Without what a run adds.
  Features features;
  std::optional<Simulation> simulation;
};

}  // namespace joulesim
