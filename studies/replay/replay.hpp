// Simulates a run again up to one instant, so that the live state at that instant can be read.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "results/stored_run.hpp"
#include "studies/experiment.hpp"

namespace joulesim {

struct ReplayRequest {
  std::string from;               // A scenario, a bare trace or a results file.
  std::optional<std::string> at;  // Default: the last submit.
  std::vector<std::string> overrides;
  std::vector<std::string> traces;  // New locations of a results file's inputs. Otherwise, replaces workload.trace.
};

// Loads the scenario of `request.from`, with the overrides applied. For a results file, that is the stored scenario.
Scenario scenario_of(const ReplayRequest& request);

class Replay {
 public:
  // Sets up the simulation at its first submit, where listeners can be added. A replay changes no file.
  explicit Replay(const ReplayRequest& request);

  [[nodiscard]] const Experiment& experiment() const { return *experiment_; }
  [[nodiscard]] Time at() const { return at_; }
  Simulation& simulation() { return *experiment_->simulation; }

  // Processes all events up to and including at(). Throws InputError if the schedule differs from the results file's.
  void advance();
  // Makes only that check, for a caller that has advanced the simulation to `time` itself.
  void verify(Time time);

 private:
  std::string from_;
  std::optional<StoredRun> stored_;
  std::unique_ptr<Experiment> experiment_;
  Time at_;
};

}  // namespace joulesim
