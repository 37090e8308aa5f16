#include "studies/plan/answer.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "models/text/format.hpp"
#include "models/text/strings.hpp"

namespace joulesim {
namespace {

void point_out_losses(const std::map<Point, Candidate>& candidates, CapacityPlan& plan) {
  const auto only_loses_jobs = [](const auto& entry) {
    const Candidate& candidate = entry.second;
    return candidate.error.empty() && std::ranges::all_of(candidate.rulings, [](const Ruling& any) {
             return any.rule.implied || any.status == Ruling::Status::passed;
           });
  };
  if (const auto count = std::ranges::count_if(candidates, only_loses_jobs); count > 0) {
    plan.caveats.push_back(
        fmt::format("Your rules are met at {}, but with more jobs rejected or killed than elsewhere. A rule such as "
                    "'jobs_rejected <= 50' allows that.",
                    format_count(count, "point")));
  }
}

void add_caveats(const PlanRequest& request, const std::map<Point, Score>& scores, CapacityPlan& plan) {
  const Point& best = plan.best->figures.point;
  const Score& score = scores.at(best);
  std::vector<std::string>& caveats = plan.caveats;
  if (const double lost = jobs_lost(plan.best->figures.means); lost > 0)
    caveats.push_back(
        fmt::format("The answer leaves {} of its jobs killed, rejected or unfinished.", format_amount(lost)));
  for (std::size_t at = 0; at < request.axes.size(); ++at) {
    const Axis& axis = request.axes[at];
    if (axis.values.size() > 2 && !axis.amounts().empty() && (best[at] == 0 || best[at] + 1 == axis.values.size()))
      caveats.push_back(
          fmt::format("{} is at an end of its range, so a better answer may lie beyond.", printable(axis.key)));
  }
  const auto fails_beyond = [&](const auto& entry) {
    Point moved = entry.first;
    moved[*plan.objective.axis] = best[*plan.objective.axis];
    return moved == best && entry.second.miss > 0 && entry.second.objective > score.objective;
  };
  if (plan.objective.axis && std::ranges::any_of(scores, fails_beyond))
    caveats.emplace_back("Results are not monotonic: some points beyond the answer fail too.");
  if (request.method.replicas == 0)
    caveats.emplace_back(
        "Each point is a single run, so noise may have decided. With --replicas 10, a limit must hold beyond it.");
}

}  // namespace

void choose_answer(const PlanRequest& request, const std::map<Point, Score>& scores,
                   const std::map<Point, Candidate>& candidates, CapacityPlan& plan) {
  const auto& [best, score] = best_of(scores);
  (score.miss == 0 ? plan.best : plan.neighbour) = candidates.at(best);
  if (score.miss > 0) return point_out_losses(candidates, plan);
  std::tuple nearest{true, HUGE_VAL, HUGE_VAL};
  for (const auto& [point, other] : scores) {
    const auto apart = [](std::uint32_t a, std::uint32_t b) { return std::abs(1.0 * a - b); };
    const double distance = std::transform_reduce(point.begin(), point.end(), best.begin(), 0.0, std::plus{}, apart);
    // One that would have been better says why the answer is not.
    const std::tuple rank{false, distance - (other.is_cheaper_than(score) ? 0.5 : 0), other.miss};
    if (other.miss == 0 || rank >= nearest) continue;
    nearest = rank;
    plan.neighbour = candidates.at(point);
  }
  add_caveats(request, scores, plan);
}

}  // namespace joulesim
