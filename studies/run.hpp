// One simulation of a scenario, from its files to its result.
#pragma once

#include <functional>
#include <optional>

#include "results/result.hpp"
#include "sim/simgrid/audit.hpp"
#include "studies/scenario/scenario.hpp"

namespace joulesim {

struct RunOptions {
  bool strict = false;  // A damaged record is an error.
  bool audit = false;
  std::function<void(double)> on_progress;  // Hears the share of jobs submitted so far.
};

struct RunOutcome {
  Result result;
  std::optional<Audit> audit;
};

RunOutcome run_scenario(Scenario scenario, const RunOptions& options);

}  // namespace joulesim
