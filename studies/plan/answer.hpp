// What a plan says once its search is over: the best point, its neighbour, and what to beware of.
#pragma once

#include <map>

#include "studies/plan/plan.hpp"
#include "studies/plan/search.hpp"

namespace joulesim {

// Sets the plan's `best`, `neighbour` and `caveats`. Both maps have each point that was tried.
void choose_answer(const PlanRequest& request, const std::map<Point, Score>& scores,
                   const std::map<Point, Candidate>& candidates, CapacityPlan& plan);

}  // namespace joulesim
