#include "studies/plan/plan.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "models/text/error.hpp"
#include "models/text/format.hpp"
#include "models/text/strings.hpp"
#include "results/compare/metrics.hpp"
#include "results/compare/sample_bytes.hpp"
#include "results/results_file.hpp"
#include "results/sweep/sweep_file.hpp"
#include "studies/plan/search.hpp"
#include "studies/sweep/axes.hpp"
#include "studies/sweep/outcome.hpp"
#include "studies/sweep/variants.hpp"

namespace joulesim {
namespace {

using Assignments = std::vector<std::string>;
using Test = Rule::Test;

// The runs of one point.
struct Trial {
  std::vector<Outcome> outcomes;
  Samples samples;

  [[nodiscard]] std::string error() const {
    const auto failed = std::ranges::find_if(outcomes, [](const Outcome& any) { return !any.error.empty(); });
    return failed != outcomes.end() ? failed->error : "";
  }
  // Those that no host could run, and then the killed.
  [[nodiscard]] std::pair<double, double> losses() const {
    if (!error().empty()) return {HUGE_VAL, HUGE_VAL};
    const Figures figures = without_bad_luck(samples.plain.all());
    return {figures["jobs_rejected"] + figures["jobs_unfinished"], figures["jobs_killed"]};
  }
};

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

void sort_values(Axis& axis) {
  std::multimap<double, std::string> by_amount;
  for (std::size_t at = 0; const double amount : axis.amounts()) by_amount.emplace(amount, axis.values[at++]);
  for (std::size_t at = 0; const auto& [amount, value] : by_amount) axis.values[at++] = value;
}

PlanRequest checked(PlanRequest request) {
  if (request.axes.empty()) throw InputError("", "there is nothing to vary", "Add --vary KEY=FIRST..LAST.");
  std::ranges::for_each(request.axes, sort_values);
  for (const Rule& rule : request.rules) {
    if (rule.test == Test::identical)
      throw InputError(rule.where, "identical is only for check", "Require a metric to be within a limit.");
  }
  return request;
}

std::vector<Search::Dimension> dimensions_of(const std::vector<Axis>& axes, const Measure& objective) {
  std::vector<Search::Dimension> dimensions;
  dimensions.reserve(axes.size());
  for (const Axis& axis : axes)
    dimensions.push_back({static_cast<std::uint32_t>(axis.values.size()), !axis.amounts().empty()});
  if (objective.axis) dimensions[*objective.axis].gain = objective.more_is_better ? 1 : -1;
  return dimensions;
}

// As a share of its limit, by the end of its interval that is the worst. Negative if it is within it.
double excess_of(const Ruling& ruling) {
  const auto [mean, low, high] = ruling.excess;
  double excess = std::abs(mean);
  if (ruling.rule.test == Test::at_most || ruling.rule.test == Test::below) excess = std::isnan(high) ? mean : high;
  if (ruling.rule.test == Test::at_least || ruling.rule.test == Test::above) excess = -(std::isnan(low) ? mean : low);
  return ruling.limit != 0 ? excess / std::abs(ruling.limit) : excess;
}

// Short waits say nothing where jobs are lost, so those points are the farthest from an answer.
Score score_of(const Candidate& candidate, const Measure& objective) {
  constexpr double for_a_loss = 1e9;
  constexpr double for_no_figure = 1e30;
  Score score{0, objective.to_minimize(candidate.figures), HUGE_VAL};
  if (!candidate.error.empty() || std::isnan(score.objective)) return {for_no_figure};
  for (const Ruling& ruling : candidate.rulings) {
    const double excess = std::isnan(excess_of(ruling)) ? for_a_loss : excess_of(ruling);
    const bool is_loss = ruling.rule.implied || std::ranges::count(loss_metrics, ruling.rule.metric) > 0;
    if (ruling.status != Ruling::Status::passed) score.miss += std::max(excess, 1e-12) * (is_loss ? for_a_loss : 1);
    if (!is_loss) score.slack = std::min(score.slack, -excess);
  }
  return score;
}

class Planner {
 public:
  Planner(ScenarioText text, PlanRequest request)
      : request_(checked(std::move(request))),
        axes_(request_.axes),
        plan_{.objective = parse_measure(request_.objective, axes_,
                                         request_.objective.starts_with("max") ? "--maximize" : "--minimize")},
        search_(dimensions_of(axes_, plan_.objective)),
        variants_(std::move(text), axes_, request_.method) {
    const std::string usual = plan_.objective.name == "wait_mean_s" ? "energy_j" : "wait_mean_s";
    const auto rule = std::ranges::find_if(request_.rules, [&](const Rule& any) {
      return any.metric != plan_.objective.name && !any.metric.starts_with("jobs_");
    });
    plan_.sweep = variants_.blank_sweep(
        axes_,
        request_.measures.value_or(request_.objective + "," + (rule != request_.rules.end() ? rule->metric : usual)),
        "plan");
    parse_measures(plan_.sweep.measures, axes_, "--pareto");
    if (search_.most_points() * std::max(request_.method.replicas, 1) > most_runs)
      throw InputError("", "the search could take over " + format_count(most_runs, "run"),
                       "Vary fewer keys, or give fewer replicas.");
    if (request_.output) file_.emplace(*request_.output, variants_.input_paths());
  }

  CapacityPlan make() {
    if (std::ranges::any_of(request_.rules, &Rule::needs_baseline)) {
      baseline_ = run({{}}).front();
      if (!baseline_->error().empty())
        throw InputError("--require",
                         "a percentage refers to the scenario as it is, which fails: " + baseline_->error(),
                         "Or give a plain limit.");
    }
    for (std::vector<Point> points; !(points = search_.wanted()).empty();) try_points(points);
    choose();
    collect_runs();
    if (file_) write_sweep(plan_.sweep, *file_);
    return std::move(plan_);
  }

 private:
  std::vector<Trial> run(const std::vector<Assignments>& points) {
    const auto replicas = static_cast<std::size_t>(request_.method.replicas);
    const std::size_t each = std::max<std::size_t>(replicas, 1);
    std::vector<Variant> variants;
    for (const Assignments& assignments : points) {
      for (std::size_t at = 0; at < each; ++at) variants.push_back({assignments, replicas > 0 ? at + 1 : 0});
    }
    std::vector<Trial> trials(points.size(), {std::vector<Outcome>(each), {.replicas = std::vector<Sample>(replicas)}});
    const auto keep = [&](std::size_t at, Outcome outcome, const Sample& sample) {
      Trial& trial = trials[at / each];
      trial.outcomes[at % each] = std::move(outcome);
      if (replicas > 0) trial.samples.replicas[at % each] = sample;
      if (at % each == 0) trial.samples.plain = sample;
      ++plan_.runs;
      if (request_.on_progress) request_.on_progress(static_cast<std::size_t>(plan_.runs));
    };
    const auto on_done = [&](std::size_t at, const std::string& answer) {
      std::string_view bytes = answer;
      const Outcome outcome = parse_outcome(take_until(bytes, "\n")).value();
      keep(at, outcome, bytes.empty() ? Sample{.parts = {{Group{}, {outcome.figures}}}} : sample_from(bytes));
    };
    variants_.run(variants, request_.workers,
                  {[&](std::size_t, const Result& result) { return answer_of(result); }, on_done,
                   [&](std::size_t at, const std::exception& error) { keep(at, outcome_of(0, error), {}); }});
    return trials;
  }

  // The summary is enough for most rules, and far cheaper than a sample.
  [[nodiscard]] std::string answer_of(const Result& result) const {
    const Trim& trim = request_.method.trim;
    const bool needs_sample =
        std::ranges::any_of(request_.rules, [](const Rule& rule) { return rule.relative || rule.group != Group{}; });
    return to_line(outcome_of(0, result, trim)) + "\n" +
           (needs_sample ? to_bytes(take_sample(finished_run_from(results_image(result)), trim)) : "");
  }

  // The largest values, and eight times the hosts.
  [[nodiscard]] Assignments generous() const {
    Assignments assignments;
    for (const Axis& axis : axes_) {
      const bool counts_hosts =
          axis.key.starts_with("hosts.") && axis.key.ends_with(".count") && axis.type() == Axis::Type::integer;
      const std::string& largest = axis.amounts().empty() ? axis.values.front() : axis.values.back();
      assignments.push_back(
          axis.key + "=" +
          (counts_hosts ? std::to_string(std::min<std::int64_t>(8 * std::stoll(largest), 1'000'000)) : largest));
    }
    return assignments;
  }

  // The run whose losses are excused: jobs that are lost whatever is bought should not rule out every answer.
  void find_reference(std::vector<Trial> trials) {
    const auto fewest = [&] { return std::ranges::min_element(trials, {}, &Trial::losses); };
    if (fewest()->losses() != std::pair(0.0, 0.0)) std::ranges::move(run({{}, generous()}), std::back_inserter(trials));
    if (!fewest()->error().empty()) throw InputError(trials.front().error());
    reference_ = fewest()->samples;
    const Measure& objective = plan_.objective;
    if (objective.axis || reference_->plain.all().has(objective.name)) return;
    throw InputError("", "the runs have no " + objective.name,
                     "Cost and carbon need a [grid], and their totals a pool's purchase_price or embodied_carbon_kg.");
  }

  void try_points(const std::vector<Point>& points) {
    std::vector<Assignments> assignments(points.size());
    std::ranges::transform(points, assignments.begin(),
                           [&](const Point& point) { return assignments_at(axes_, point); });
    std::vector<Trial> trials = run(assignments);
    if (!reference_) find_reference(trials);
    for (std::size_t at = 0; at < points.size(); ++at) {
      Sweep alone;
      for (const Outcome& outcome : trials[at].outcomes) alone.runs.push_back({points[at], 0, outcome.figures});
      Candidate candidate{figures_by_point(alone).front(), {}, trials[at].error()};
      if (candidate.error.empty()) candidate.rulings = judge_all(trials[at].samples);
      search_.add(points[at], score_of(candidate, plan_.objective));
      tried_[points[at]] = {std::move(candidate), std::move(trials[at].outcomes)};
    }
  }

  [[nodiscard]] std::vector<Ruling> judge_all(const Samples& samples) const {
    CheckOutcome outcome;
    for (const Rule& rule : request_.rules)
      outcome.rulings.push_back(judge(rule, samples, baseline_ ? &baseline_->samples : nullptr));
    Samples reference =
        losses_by_choice(*reference_, std::ceil(samples.plain.all()["jobs"] / reference_->plain.all()["jobs"]));
    const Samples own = losses_by_choice(samples);
    const auto lacks_it = [](const Sample& any) { return !any.all().has("core_seconds_undone"); };
    if (std::ranges::any_of(own.counted(), lacks_it) || std::ranges::any_of(reference.counted(), lacks_it))
      reference.plain.parts.at({}).figures.erase("core_seconds_undone");
    forbid_more_losses(own, reference, outcome);
    return std::move(outcome.rulings);
  }

  void choose() {
    const auto& scores = search_.scores();
    const auto& [best, score] =
        *std::ranges::min_element(scores, [](const auto& a, const auto& b) { return a.second.beats(b.second); });
    (score.miss == 0 ? plan_.best : plan_.neighbour) = tried_.at(best).first;
    if (score.miss > 0) return point_out_losses();
    std::tuple nearest{true, HUGE_VAL, HUGE_VAL};
    for (const auto& [point, other] : scores) {
      const auto apart = [](std::uint32_t a, std::uint32_t b) { return std::abs(1.0 * a - b); };
      const double distance = std::transform_reduce(point.begin(), point.end(), best.begin(), 0.0, std::plus{}, apart);
      // One that would have been better says why the answer is not.
      const std::tuple rank{false, distance - (other.objective < score.objective ? 0.5 : 0), other.miss};
      if (other.miss == 0 || rank >= nearest) continue;
      nearest = rank;
      plan_.neighbour = tried_.at(point).first;
    }
    add_caveats(best, score);
  }

  void point_out_losses() {
    const auto only_loses_jobs = [](const auto& entry) {
      const Candidate& candidate = entry.second.first;
      return candidate.error.empty() && std::ranges::all_of(candidate.rulings, [](const Ruling& any) {
               return any.rule.implied || any.status == Ruling::Status::passed;
             });
    };
    if (const auto count = std::ranges::count_if(tried_, only_loses_jobs); count > 0) {
      plan_.caveats.push_back(
          fmt::format("Your rules are met at {}, but with more jobs rejected or killed than elsewhere. A rule such as "
                      "'jobs_rejected <= 50' allows that.",
                      format_count(count, "point")));
    }
  }

  void add_caveats(const Point& best, const Score& score) {
    std::vector<std::string>& caveats = plan_.caveats;
    if (const double lost = jobs_lost(plan_.best->figures.means); lost > 0)
      caveats.push_back(
          fmt::format("The answer leaves {} of its jobs killed, rejected or unfinished.", format_amount(lost)));
    for (std::size_t at = 0; at < axes_.size(); ++at) {
      const Axis& axis = axes_[at];
      if (axis.values.size() > 2 && !axis.amounts().empty() && (best[at] == 0 || best[at] + 1 == axis.values.size()))
        caveats.push_back(
            fmt::format("{} is at an end of its range, so a better answer may lie beyond.", printable(axis.key)));
    }
    const auto fails_beyond = [&](const auto& entry) {
      Point moved = entry.first;
      moved[*plan_.objective.axis] = best[*plan_.objective.axis];
      return moved == best && entry.second.miss > 0 && entry.second.objective > score.objective;
    };
    if (plan_.objective.axis && std::ranges::any_of(search_.scores(), fails_beyond))
      caveats.emplace_back("Results are not monotonic: some points beyond the answer fail too.");
    if (request_.method.replicas == 0)
      caveats.emplace_back(
          "Each point is a single run, so noise may have decided. With --replicas 10, a limit must hold beyond it.");
  }

  void collect_runs() {
    NoteDigest digest;
    std::vector<SweepRun>& runs = plan_.sweep.runs;
    for (const auto& [point, tried] : tried_) {
      for (std::int32_t replica = std::min(request_.method.replicas, 1); const Outcome& outcome : tried.second) {
        digest.add(runs.size(), outcome.notes);
        runs.push_back({point, replica++, outcome.figures, outcome.error});
      }
    }
    plan_.sweep.notes = digest.notes();
    const Point& shown = (plan_.best ? plan_.best : plan_.neighbour)->figures.point;
    plan_.notes = tried_.at(shown).second.front().notes;
  }

  PlanRequest request_;
  const std::vector<Axis>& axes_;
  CapacityPlan plan_;
  Search search_;
  Variants variants_;
  std::optional<OutputFile> file_;
  std::optional<Trial> baseline_;
  std::optional<Samples> reference_;
  std::map<Point, std::pair<Candidate, std::vector<Outcome>>> tried_;
};

}  // namespace

CapacityPlan make_plan(ScenarioText text, PlanRequest request) {
  return Planner(std::move(text), std::move(request)).make();
}

}  // namespace joulesim
