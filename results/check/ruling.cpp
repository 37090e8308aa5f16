#include "results/check/ruling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/text/error.hpp"
#include "models/text/format.hpp"
#include "models/text/strings.hpp"
#include "results/compare/metrics.hpp"
#include "results/compare/revisions.hpp"
#include "results/summary.hpp"

namespace joulesim {
namespace {

using Status = Ruling::Status;
using Test = Rule::Test;

void require_figure(const Rule& rule, const Sample& sample, bool is_baseline) {
  const std::string cause = fmt::format("the rule {} cannot be judged: {} has no ", quote(rule.text),
                                        is_baseline ? "the baseline" : "the run");
  const std::string update = "If the baseline is older than the rule, write it again with --update.";
  const auto part = sample.parts.find(rule.group);
  if (part == sample.parts.end()) {
    std::vector<std::string_view> names;
    for (const auto& [group, any] : sample.parts) {
      if (group.kind == rule.group.kind) names.push_back(group.name);
    }
    throw InputError(
        rule.where, cause + rule.group.label(),
        is_baseline ? update : printable(did_you_mean(rule.group.name, names).value_or("Check the name.")));
  }
  if (rule.test == Test::identical || part->second.figures.has(rule.metric)) return;
  std::vector<std::string_view> metrics;
  for (const auto& [name, value] : part->second.figures.entries()) metrics.push_back(name);
  throw InputError(rule.where, cause + rule.metric + (rule.group == Group{} ? "" : " for a user or queue"),
                   is_baseline ? update : fmt::format("It has {}.", fmt::join(metrics, ", ")));
}

bool holds(Test test, double excess) {
  switch (test) {
    case Test::at_most: return excess <= 0;
    case Test::at_least: return excess >= 0;
    case Test::below: return excess < 0;
    case Test::above: return excess > 0;
    case Test::unequal: return excess < 0 || excess > 0;
    case Test::equal:
    case Test::identical: break;
  }
  return excess == 0;
}

// A figure that is missing never passes.
Status status_of(Test test, const Estimate& excess) {
  if (std::isnan(excess.low)) return holds(test, excess.mean) ? Status::passed : Status::broken;
  if (excess.low < 0 && excess.high > 0) return Status::inconclusive;
  if (holds(test, excess.low) != holds(test, excess.high)) return Status::inconclusive;
  return holds(test, excess.low) ? Status::passed : Status::broken;
}

// The run's figure and the baseline's, over one window.
std::pair<double, double> figures_of(const Rule& rule, const Sample& run, const Sample& baseline) {
  if (rule.group != Group{}) return {run.figure(rule.group, rule.metric), baseline.figure(rule.group, rule.metric)};
  const double window = std::max(run.all()["makespan_s"], baseline.all()["makespan_s"]);
  return {run.over_window(window)[rule.metric], baseline.over_window(window)[rule.metric]};
}

std::string describe(const Ruling& ruling) {
  const std::string& metric = ruling.rule.metric;
  std::string text = format_metric(metric, ruling.value, ruling.limit);
  if (ruling.rule.relative) {
    text = fmt::format("{} against the baseline's {}", format_metric(metric, ruling.value, ruling.baseline),
                       format_metric(metric, ruling.baseline, ruling.value));
    if (const double change = difference(ruling.baseline, ruling.value); change < 0 || change > 0)
      text += fmt::format(" ({})", format_change(metric, change, ruling.baseline));
  }
  text += "; the limit is " + format_metric(metric, ruling.limit, ruling.value);
  if (ruling.excess.low < ruling.excess.high) {
    const double low = ruling.limit + ruling.excess.low;
    const double high = ruling.limit + ruling.excess.high;
    text +=
        fmt::format(", and noise allows {} to {}", format_metric(metric, low, high), format_metric(metric, high, low));
  }
  return text;
}

// `baseline` is empty for an absolute rule.
Ruling judge_figures(const Rule& rule, std::span<const Sample> run, std::span<const Sample> baseline,
                     bool unlike_workloads = false) {
  std::vector<double> values;
  std::vector<double> bases;
  std::vector<double> limits;
  std::vector<double> excesses;
  for (std::size_t at = 0; at < run.size(); ++at) {
    const auto [value, base] = rule.relative ? figures_of(rule, run[at], baseline[at])
                                             : std::pair(run[at].figure(rule.group, rule.metric), no_figure);
    values.push_back(value);
    bases.push_back(base);
    limits.push_back(rule.relative ? base + std::abs(base) * rule.limit : rule.limit);
    excesses.push_back(std::isnan(value) ? no_figure : difference(limits.back(), value));
  }
  const Estimate excess = estimate_mean(excesses, unlike_workloads);
  Ruling ruling{rule, status_of(rule.test, excess), mean_of(values), mean_of(bases), mean_of(limits), excess};
  ruling.figures = describe(ruling);
  return ruling;
}

Ruling judge_schedules(const Rule& rule, const Samples& run, const Samples& baseline) {
  const auto agree = [&](const Sample& one, const Sample& other) {
    const auto schedule = [&](const Sample& any) {
      return any.parts.contains(rule.group) ? any.parts.at(rule.group).schedule : 0;
    };
    return schedule(one) == schedule(other);
  };
  Ruling ruling{rule, Status::broken, no_figure, no_figure, no_figure, {no_figure, no_figure, no_figure}};
  if (!agree(run.plain, baseline.plain)) {
    ruling.figures = "some job runs at another time, place or speed; compare shows the first";
  } else if (!std::ranges::equal(run.replicas, baseline.replicas, agree)) {
    ruling.figures = "the schedule is the same, but not in every replica";
  } else {
    ruling.status = Status::passed;
    ruling.figures = "every job runs at the same time, place and speed";
  }
  return ruling;
}

bool is_about_losses(const Rule& rule) { return rule.implied || std::ranges::count(loss_metrics, rule.metric) > 0; }

// No noise excuses a loss in the run without a shake, nor any at all where none is allowed.
Ruling judge_losses(const Rule& rule, const Samples& run, const Samples& baseline) {
  Ruling ruling = judge_figures(rule, {&run.plain, 1}, {&baseline.plain, 1});
  if (ruling.status != Status::passed) return ruling;
  ruling = judge_figures(rule, run.counted(), baseline.counted());
  if (ruling.limit == 0 && !holds(rule.test, ruling.value)) ruling.status = Status::broken;
  return ruling;
}

// Such a rule is shown only if it does not pass.
void imply(std::string_view metric, Test test, double share, const Samples& run, const Samples& baseline,
           CheckOutcome& outcome) {
  const auto allows = [&](const Ruling& any) { return any.rule.metric == metric && any.rule.group == Group{}; };
  if (std::ranges::any_of(outcome.rulings, allows)) return;
  const Rule rule{.text = fmt::format("{} {} +{}%", metric, test == Test::at_most ? "<=" : ">=", 100 * share),
                  .test = test,
                  .metric = std::string(metric),
                  .limit = share,
                  .relative = true,
                  .implied = true};
  Ruling ruling = judge_losses(rule, run, baseline);
  if (ruling.status == Status::passed) return;
  ruling.figures += fmt::format(". Doing less work is no saving; only a rule of your own on {} allows it", metric);
  outcome.rulings.push_back(std::move(ruling));
}

void warn_of_losses(const Sample& run, CheckOutcome& outcome) {
  for (const std::string_view metric : loss_metrics) {
    const auto covers = [&](const Ruling& any) { return any.rule.metric == metric; };
    if (run.all()[metric] == 0 || std::ranges::any_of(outcome.rulings, covers)) continue;
    outcome.warnings.push_back(fmt::format("{} is {}, and there is neither a baseline nor a rule to judge that by.",
                                           metric, format_amount(run.all()[metric])));
  }
}

// Work that moves out of a trimmed window takes its energy with it.
void doubt_deferred_savings(const Sample& run, const Sample& baseline, CheckOutcome& outcome) {
  const double busy = run.all()["core_seconds"] / baseline.all()["core_seconds"];
  if (!(busy < 0.99)) return;
  for (Ruling& ruling : outcome.rulings) {
    if (!follows_work(ruling.rule.metric) || !ruling.rule.relative || ruling.status != Status::passed) continue;
    ruling.status = Status::inconclusive;
    ruling.figures +=
        fmt::format(". But within the trimmed window, cores are busy only {} as long", format_percent(busy));
  }
}

}  // namespace

Ruling judge(const Rule& rule, const Samples& run, const Samples* baseline) {
  require_figure(rule, run.plain, false);
  if (rule.needs_baseline()) require_figure(rule, baseline->plain, true);
  const Samples& other = rule.needs_baseline() ? *baseline : run;
  if (rule.test == Test::identical) return judge_schedules(rule, run, other);
  if (is_about_losses(rule)) return judge_losses(rule, run, other);
  return judge_figures(rule, run.counted(), other.counted(), !run.same_workload(other));
}

void forbid_more_losses(const Samples& run, const Samples& baseline, CheckOutcome& outcome) {
  for (const std::string_view metric : loss_metrics) imply(metric, Test::at_most, 0, run, baseline, outcome);
  // As many jobs may be lost, but larger ones, or sooner.
  const auto settles_it = [](const Ruling& any) {
    return is_about_losses(any.rule) && (any.status == Status::broken || any.rule.limit > 0);
  };
  if (baseline.plain.all().has("core_seconds_undone") && std::ranges::none_of(outcome.rulings, settles_it))
    imply("core_seconds_undone", Test::at_most, undone_tolerance, run, baseline, outcome);
}

std::string_view to_text(Ruling::Status status) {
  constexpr std::array<std::string_view, 3> texts{"passed", "inconclusive", "broken"};
  return texts.at(static_cast<std::size_t>(status));
}

std::int64_t CheckOutcome::count(Ruling::Status status) const {
  return std::ranges::count(rulings, status, &Ruling::status);
}

std::string CheckOutcome::conclusion() const {
  const std::string all = format_count(std::ssize(rulings), "rule");
  const std::int64_t open = count(Status::inconclusive);
  std::string text = passed() ? "Passed: " + all + ", none broken"
                              : fmt::format("Failed: {} of {} broken", count(Status::broken), all);
  if (open > 0) text += fmt::format(", {} inconclusive", open);
  if (method.replicas > 0) text += fmt::format(", over {} replicas", method.replicas);
  return text + (open > 0 && method.replicas > 0 && warnings.empty() ? ". More replicas may settle it." : ".");
}

void apply_rules(std::span<const Rule> rules, const Samples& run, const Samples* baseline, CheckOutcome& outcome) {
  for (const Rule& rule : rules) {
    if (rule.relative && baseline != nullptr &&
        is_redefined(rule.metric, baseline->plain, run.plain, outcome.method.trim)) {
      throw InputError(rule.where,
                       fmt::format("the rule {} cannot be judged: {} has been redefined since the baseline was written",
                                   quote(rule.text), rule.metric),
                       "Write it again with --update.");
    }
    outcome.rulings.push_back(judge(rule, run, baseline));
  }
  if (baseline == nullptr) return warn_of_losses(run.plain, outcome);
  forbid_more_losses(run, *baseline, outcome);
  imply("jobs", Test::at_least, 0, run, *baseline, outcome);
  if (outcome.method.trim.any()) doubt_deferred_savings(run.plain, baseline->plain, outcome);
  if (baseline->plain.revision != run.plain.revision &&
      baseline->plain.parts.at({}).schedule != run.plain.parts.at({}).schedule) {
    outcome.warnings.emplace_back(
        "The schedule differs from that of the baseline, which an earlier joulesim wrote with other defaults. If the "
        "scenario has not changed, renew the baseline with --update.");
  }
  if (run.same_workload(*baseline)) return;
  outcome.warnings.push_back(
      fmt::format("The workload differs from the baseline's. A change may come from that alone{}. If that is meant, "
                  "renew the baseline.",
                  run.replicas.empty()
                      ? ""
                      : ", so intervals are as wide as the noise of a single run, however many replicas there are"));
}

}  // namespace joulesim
