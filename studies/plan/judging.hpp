// How a point of a plan fares under the rules, and how far it is from meeting them.
#pragma once

#include <span>
#include <vector>

#include "studies/plan/plan.hpp"
#include "studies/plan/search.hpp"

namespace joulesim {

// `baseline` may be null if no rule needs one. Implied rules forbid losing more jobs than `excused` does.
std::vector<Ruling> judge_point(const Samples& samples, std::span<const Rule> rules, const Samples* baseline,
                                const Samples& excused);

Score score_of(const Candidate& candidate, const Measure& objective);

}  // namespace joulesim
