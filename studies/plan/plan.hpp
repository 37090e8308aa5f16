// Capacity planning: searches the varied keys for the point that meets all rules and has the best objective.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/check/rule_result.hpp"
#include "results/output_file.hpp"
#include "results/sweep/pareto.hpp"
#include "scenario/scenario.hpp"

namespace joulesim {

struct PlanRequest {
  std::vector<Axis> axes;
  std::vector<Rule> rules;
  std::string objective;  // "min:NAME" or "max:NAME".
  std::optional<std::string> measures;
  Method method;
  std::optional<Destination> output;  // Where to write the runs, in the format of a sweep's file.
  std::size_t workers = 0;
  std::function<void(std::size_t)> on_progress;  // Receives the number of runs that are done.
};

struct Candidate {
  PointFigures figures;
  std::vector<RuleResult> rule_results;  // The user's rules, and any implied rule that the point does not pass.
  std::string error;
};

struct CapacityPlan {
  Sweep sweep;  // The points that were tried.
  Measure objective;
  std::optional<Candidate> best;  // The best point that passes every rule, with no rule inconclusive.
  // The failing point nearest to `best`. If there is no `best`, the point that comes closest to meeting the rules.
  std::optional<Candidate> neighbour;
  std::int64_t runs =
      0;  // The number of simulations, including the baseline and reference runs, but not that for `record`.
  std::string record;  // How far the scenario as it is lies from the trace's recorded waits. Empty if it has none.
  std::vector<std::string> caveats;
  Notes notes;  // The notes from the run of `best`, or else from that of `neighbour`.
};

CapacityPlan make_plan(ScenarioText text, PlanRequest request);

}  // namespace joulesim
