#include "studies/plan/plan.hpp"

#include "models/text/error.hpp"
#include "models/text/format.hpp"
#include "results/file_kinds.hpp"
#include "results/sweep/sweep_file.hpp"
#include "studies/plan/answer.hpp"
#include "studies/plan/judging.hpp"
#include "studies/plan/trial.hpp"
#include "studies/sweep/axes.hpp"

namespace joulesim {
namespace {

void sort_values(Axis& axis) {
  std::multimap<double, std::string> by_amount;
  for (std::size_t at = 0; const double amount : axis.amounts()) by_amount.emplace(amount, axis.values[at++]);
  for (std::size_t at = 0; const auto& [amount, value] : by_amount) axis.values[at++] = value;
}

PlanRequest checked(PlanRequest request) {
  if (request.axes.empty()) throw InputError("", "there is nothing to vary", "Add --vary KEY=FIRST..LAST.");
  std::ranges::for_each(request.axes, sort_values);
  for (const Rule& rule : request.rules) {
    if (rule.test == Rule::Test::identical)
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

class Planner {
 public:
  Planner(ScenarioText text, PlanRequest request)
      : request_(checked(std::move(request))),
        axes_(request_.axes),
        plan_{.objective = parse_measure(request_.objective, axes_,
                                         request_.objective.starts_with("max") ? "--maximize" : "--minimize")},
        search_(dimensions_of(axes_, plan_.objective)),
        variants_(std::move(text), axes_, request_.method) {
    variants_.add_inputs_of({});  // The scenario as it is may be the baseline, or the reference.
    const std::string usual = plan_.objective.name == "wait_mean_s" ? "energy_j" : "wait_mean_s";
    const auto rule = std::ranges::find_if(request_.rules, [&](const Rule& any) {
      return any.metric != plan_.objective.name && !any.metric.starts_with("jobs_");
    });
    plan_.sweep = variants_.blank_sweep(
        axes_,
        request_.measures.value_or(request_.objective + "," + (rule != request_.rules.end() ? rule->metric : usual)),
        "plan");
    plan_.sweep.is_plan = true;
    parse_measures(plan_.sweep.measures, axes_, "--pareto");
    if (search_.most_points() * std::max(request_.method.replicas, 1) > most_runs)
      throw InputError("", "the search could take over " + format_count(most_runs, "run"),
                       "Vary fewer keys, or give fewer replicas.");
    if (request_.output) file_.emplace(*request_.output, plan_kind(), variants_.input_paths());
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
    choose_answer(request_, search_.scores(), candidates_, plan_);
    collect_runs();
    if (file_) write_sweep(plan_.sweep, *file_);
    return std::move(plan_);
  }

 private:
  std::vector<Trial> run(const std::vector<Assignments>& points) {
    return run_trials(points, request_, variants_, plan_.runs);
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
      for (const Outcome& outcome : trials[at].outcomes)
        alone.runs.push_back({points[at], 0, outcome.figures, "", outcome.afterwards});
      Candidate candidate{figures_by_point(alone).front(), {}, trials[at].error()};
      if (candidate.error.empty())
        candidate.rulings =
            judge_point(trials[at].samples, request_.rules, baseline_ ? &baseline_->samples : nullptr, *reference_);
      search_.add(points[at], score_of(candidate, plan_.objective));
      candidates_[points[at]] = std::move(candidate);
      outcomes_[points[at]] = std::move(trials[at].outcomes);
    }
  }

  void collect_runs() {
    NoteDigest digest;
    std::vector<SweepRun>& runs = plan_.sweep.runs;
    for (const auto& [point, outcomes] : outcomes_) {
      for (std::int32_t replica = std::min(request_.method.replicas, 1); const Outcome& outcome : outcomes) {
        digest.add(runs.size(), outcome.notes);
        runs.push_back({point, replica++, outcome.figures, outcome.error, outcome.afterwards});
      }
    }
    plan_.sweep.notes = digest.notes();
    const Point& shown = (plan_.best ? plan_.best : plan_.neighbour)->figures.point;
    plan_.notes = outcomes_.at(shown).front().notes;
  }

  PlanRequest request_;
  const std::vector<Axis>& axes_;
  CapacityPlan plan_;
  Search search_;
  Variants variants_;
  std::optional<OutputFile> file_;
  std::optional<Trial> baseline_;
  std::optional<Samples> reference_;
  std::map<Point, Candidate> candidates_;
  std::map<Point, std::vector<Outcome>> outcomes_;
};

}  // namespace

CapacityPlan make_plan(ScenarioText text, PlanRequest request) {
  return Planner(std::move(text), std::move(request)).make();
}

}  // namespace joulesim
