// The point that meets some requirements and is the best in one measure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/check/ruling.hpp"
#include "results/output_file.hpp"
#include "results/sweep/pareto.hpp"
#include "studies/scenario/scenario.hpp"

namespace joulesim {

struct PlanRequest {
  std::vector<Axis> axes;
  std::vector<Rule> rules;
  std::string objective;  // "min:NAME" or "max:NAME".
  std::optional<std::string> measures;
  Method method;
  std::optional<Destination> output;  // For the runs, as a sweep's file.
  std::size_t workers = 0;
  std::function<void(std::size_t)> on_progress;  // Hears how many runs are done.
};

struct Candidate {
  PointFigures figures;
  std::vector<Ruling> rulings;  // Also the implied ones that it does not pass.
  std::string error;
};

struct CapacityPlan {
  Sweep sweep;  // The points that were tried.
  Measure objective;
  std::optional<Candidate> best;  // It passes every rule, and none is inconclusive.
  // The nearest to it that fails, or without a best the one that comes closest.
  std::optional<Candidate> neighbour;
  std::int64_t runs = 0;  // With those that others are judged against.
  std::vector<std::string> caveats;
  Notes notes;  // Of the best's run, or else the neighbour's.
};

CapacityPlan make_plan(ScenarioText text, PlanRequest request);

}  // namespace joulesim
