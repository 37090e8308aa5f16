// A scenario with its traces read and its simulation ready at the first submit. Runs and replays both begin here.
#pragma once

#include <optional>

#include "scenario/feature.hpp"

namespace joulesim {

// A scenario with its traces read. Workers are forked from here, so that the traces are read only once.
struct LoadedScenario {
  // With `strict`, a damaged record is an error.
  LoadedScenario(Scenario given, bool strict);
  // Takes over the trace of `alike`, whose scenario must agree with `given` in every key that affects trace reading.
  LoadedScenario(Scenario given, LoadedScenario alike);

  // Sets the seeds and the random moves of submit times for that replica, counted from 1. Replica 0 changes nothing.
  void make_replica(std::size_t replica, const Method& method);

  Scenario scenario;
  Trace trace;
  Notes of_reading;  // The notes from reading the traces. `scenario.notes` has them too.
};

// Prepares the cluster and the jobs, lets each feature plug in, and holds the simulation at its first submit.
class Experiment {
 public:
  explicit Experiment(LoadedScenario loaded);
  Experiment(Scenario given, bool strict) : Experiment(LoadedScenario(std::move(given), strict)) {}
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  [[nodiscard]] SimulationInput input() const;
  // Call this after the simulation has ended and its records have been stored in `result.records`.
  void finish();

  Scenario scenario;
  Result result;  // Lacks the simulation's results until finish().
  TagStore tags;
  std::optional<Simulation> simulation;
};

}  // namespace joulesim
