// A run repeated up to one instant, so that its live state can be read.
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
  std::vector<std::string> traces;  // For results: where inputs are now. Otherwise they replace `workload.trace`.
};

// That of `from`. For a results file it is the stored one, which overrides may change.
Scenario scenario_of(const ReplayRequest& request);

class Replay {
 public:
  // Stands at the first submit, where listeners can be added. It changes no file.
  explicit Replay(const ReplayRequest& request);

  [[nodiscard]] const Experiment& experiment() const { return *experiment_; }
  [[nodiscard]] Time at() const { return at_; }
  Simulation& simulation() { return *experiment_->simulation; }

  // Does all that happens up to and at the instant. Throws InputError if that departs from a results file.
  void advance();
  // The same check, for a caller that has itself advanced the simulation to `time`.
  void verify(Time time);

 private:
  std::string from_;
  std::optional<StoredRun> stored_;
  std::unique_ptr<Experiment> experiment_;
  Time at_;
};

}  // namespace joulesim
