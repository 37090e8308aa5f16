// The runs of one point of a plan.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "studies/plan/plan.hpp"
#include "studies/sweep/outcome.hpp"
#include "studies/sweep/variants.hpp"

namespace joulesim {

using Assignments = std::vector<std::string>;  // Each "KEY=VALUE".

struct Trial {
  std::vector<Outcome> outcomes;
  Samples samples;

  // That of its first run that failed, if any.
  [[nodiscard]] std::string error() const;
  // The jobs that no host could run, and then the killed.
  [[nodiscard]] std::pair<double, double> losses() const;
};

// One for each point. It adds to `runs`, and tells the request of each.
std::vector<Trial> run_trials(const std::vector<Assignments>& points, const PlanRequest& request, Variants& variants,
                              std::int64_t& runs);

}  // namespace joulesim
