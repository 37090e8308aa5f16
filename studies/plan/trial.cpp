#include "studies/plan/trial.hpp"

#include <cmath>

#include "models/text/strings.hpp"
#include "results/compare/sample_bytes.hpp"
#include "results/results_file.hpp"

namespace joulesim {
namespace {

// The summary is enough for most rules, and far cheaper than a sample.
std::string answer_of(const Result& result, const PlanRequest& request) {
  const Trim& trim = request.method.trim;
  const bool needs_sample =
      std::ranges::any_of(request.rules, [](const Rule& rule) { return rule.relative || rule.group != Group{}; });
  return to_line(outcome_of(0, result, trim)) + "\n" +
         (needs_sample ? to_bytes(take_sample(finished_run_from(results_image(result)), trim)) : "");
}

}  // namespace

std::string Trial::error() const {
  const auto failed = std::ranges::find_if(outcomes, [](const Outcome& any) { return !any.error.empty(); });
  return failed != outcomes.end() ? failed->error : "";
}

std::pair<double, double> Trial::losses() const {
  if (!error().empty()) return {HUGE_VAL, HUGE_VAL};
  const Figures figures = without_bad_luck(samples.plain.all());
  return {figures["jobs_rejected"] + figures["jobs_unfinished"], figures["jobs_killed"]};
}

std::vector<Trial> run_trials(const std::vector<Assignments>& points, const PlanRequest& request, Variants& variants,
                              std::int64_t& runs) {
  const auto replicas = static_cast<std::size_t>(request.method.replicas);
  const std::size_t each = std::max<std::size_t>(replicas, 1);
  std::vector<Variant> wanted;
  for (const Assignments& assignments : points) {
    for (std::size_t at = 0; at < each; ++at) wanted.push_back({assignments, replicas > 0 ? at + 1 : 0});
  }
  std::vector<Trial> trials(points.size(), {std::vector<Outcome>(each), {.replicas = std::vector<Sample>(replicas)}});
  const auto keep = [&](std::size_t at, Outcome outcome, const Sample& sample) {
    Trial& trial = trials[at / each];
    trial.outcomes[at % each] = std::move(outcome);
    if (replicas > 0) trial.samples.replicas[at % each] = sample;
    if (at % each == 0) trial.samples.plain = sample;
    ++runs;
    if (request.on_progress) request.on_progress(static_cast<std::size_t>(runs));
  };
  const auto on_done = [&](std::size_t at, const std::string& answer) {
    std::string_view bytes = answer;
    const Outcome outcome = parse_outcome(take_until(bytes, "\n")).value();
    keep(at, outcome, bytes.empty() ? Sample{.parts = {{Group{}, {outcome.figures}}}} : sample_from(bytes));
  };
  variants.run(wanted, request.workers,
               {[&](std::size_t, const Result& result) { return answer_of(result, request); }, on_done,
                [&](std::size_t at, const std::exception& error) { keep(at, outcome_of(0, error), {}); }});
  return trials;
}

}  // namespace joulesim
