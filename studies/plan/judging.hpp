// Evaluates a plan's rules at one point, and scores how far the point is from meeting them.
#pragma once

#include <span>
#include <vector>

#include "studies/plan/plan.hpp"
#include "studies/plan/search.hpp"

namespace joulesim {

// `baseline` may be null if no rule needs one. Implied rules forbid losing more jobs than the run `excused` loses.
std::vector<RuleResult> judge_point(const Samples& samples, std::span<const Rule> rules, const Samples* baseline,
                                    const Samples& excused);

Score score_of(const Candidate& candidate, const Measure& objective);

}  // namespace joulesim
