#include "studies/plan/judging.hpp"

#include <cmath>

#include "results/compare/metrics.hpp"

namespace joulesim {
namespace {

using Test = Rule::Test;

// For the implied rules. A job that can never run may be copied with the rest, so a reference's losses are taken
// `times` over.
Samples losses_by_choice(Samples samples, double times = 1) {
  const auto change = [&](Sample& sample) {
    Figures& figures = sample.parts.at({}).figures;
    figures = without_bad_luck(figures);
    for (const std::string_view metric : loss_metrics) figures.set(metric, figures[metric] * times);
    if (figures["host_failures"] > 0 || times != 1) figures.erase("core_seconds_undone");
  };
  change(samples.plain);
  std::ranges::for_each(samples.replicas, change);
  return samples;
}

// As a share of its limit, by the end of its interval that is the worst. Negative if it is within it.
double excess_of(const Ruling& ruling) {
  const auto [mean, low, high] = ruling.excess;
  double excess = std::abs(mean);
  if (ruling.rule.test == Test::at_most || ruling.rule.test == Test::below) excess = std::isnan(high) ? mean : high;
  if (ruling.rule.test == Test::at_least || ruling.rule.test == Test::above) excess = -(std::isnan(low) ? mean : low);
  return ruling.limit != 0 ? excess / std::abs(ruling.limit) : excess;
}

}  // namespace

std::vector<Ruling> judge_point(const Samples& samples, std::span<const Rule> rules, const Samples* baseline,
                                const Samples& excused) {
  CheckOutcome outcome;
  for (const Rule& rule : rules) outcome.rulings.push_back(judge(rule, samples, baseline));
  Samples reference = losses_by_choice(excused, std::ceil(samples.plain.all()["jobs"] / excused.plain.all()["jobs"]));
  const Samples own = losses_by_choice(samples);
  const auto lacks_it = [](const Sample& any) { return !any.all().has("core_seconds_undone"); };
  if (std::ranges::any_of(own.counted(), lacks_it) || std::ranges::any_of(reference.counted(), lacks_it))
    reference.plain.parts.at({}).figures.erase("core_seconds_undone");
  forbid_more_losses(own, reference, outcome);
  return std::move(outcome.rulings);
}

// Short waits say nothing where jobs are lost, so those points are the farthest from an answer.
Score score_of(const Candidate& candidate, const Measure& objective) {
  constexpr double for_a_loss = 1e9;
  constexpr double for_no_figure = 1e30;
  Score score{0, objective.to_minimize(candidate.figures), HUGE_VAL};
  if (!candidate.error.empty() || std::isnan(score.objective)) return {for_no_figure};
  score.windowed = objective.windowed(candidate.figures);
  score.is_negated = objective.more_is_better;
  for (const Ruling& ruling : candidate.rulings) {
    const double excess = std::isnan(excess_of(ruling)) ? for_a_loss : excess_of(ruling);
    const bool is_loss = ruling.rule.implied || std::ranges::count(loss_metrics, ruling.rule.metric) > 0;
    if (ruling.status != Ruling::Status::passed) score.miss += std::max(excess, 1e-12) * (is_loss ? for_a_loss : 1);
    if (!is_loss) score.slack = std::min(score.slack, -excess);
  }
  return score;
}

}  // namespace joulesim
