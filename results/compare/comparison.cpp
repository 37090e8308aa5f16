#include "results/compare/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "models/text/format.hpp"
#include "results/compare/metrics.hpp"
#include "results/compare/parting.hpp"

namespace joulesim {
namespace {

// Without replicas nothing tells a difference from noise.
Finding judge(Prefer prefer, std::span<const double> differences, const Estimate& estimate) {
  if (std::ranges::count(differences, 0.0) == std::ssize(differences)) return Finding::same;
  if (prefer == Prefer::neither || !(estimate.low > 0 || estimate.high < 0)) return Finding::inconclusive;
  return (estimate.mean < 0) == (prefer == Prefer::lower) ? Finding::better : Finding::worse;
}

// `get` gives the figure of one of them.
template <class Replica, class Get>
Change change_of(std::string_view metric, std::span<const Replica> a, std::span<const Replica> b, bool unlike_workloads,
                 const Get& get) {
  std::vector<double> of_a(a.size());
  std::vector<double> of_b(a.size());
  std::vector<double> differences(a.size());
  std::ranges::transform(a, of_a.begin(), get);
  std::ranges::transform(b, of_b.begin(), get);
  std::ranges::transform(of_a, of_b, differences.begin(), difference);
  const Estimate estimate = estimate_mean(differences, unlike_workloads);
  return {std::string(metric), mean_of(of_a), mean_of(of_b), estimate,
          judge(preference(metric), differences, estimate)};
}

std::vector<Change> changes_of_metrics(std::span<const Figures> a, std::span<const Figures> b, bool unlike_workloads) {
  Figures either = a.front();
  for (const auto& [name, value] : b.front().entries()) either.set(name, value);
  either.erase("first_submit_s");
  std::vector<Change> changes;
  for (const Figures::Entry& entry : either.entries()) {
    const auto figure = [&](const Figures& figures) { return figures[entry.name]; };
    changes.push_back(change_of(entry.name, a, b, unlike_workloads, figure));
  }
  return changes;
}

std::vector<GroupChange> changes_of_groups(Group::Kind kind, const Samples& a, const Samples& b) {
  std::vector<GroupChange> changes;
  for (const auto& entry : a.plain.parts) {
    const Group& group = entry.first;
    if (group.kind != kind) continue;
    const auto wait = [&](const Sample& sample) { return sample.figure(group, "wait_mean_s"); };
    Change change = change_of("wait_mean_s", a.counted(), b.counted(), !a.same_workload(b), wait);
    if (!std::isnan(change.a) && !std::isnan(change.b))
      changes.push_back({group, std::llround(entry.second.figures["jobs"]), std::move(change)});
  }
  return changes;
}

bool is_about_losses(std::string_view metric) {
  return metric == "jobs_done" || metric == "core_seconds_undone" || std::ranges::count(loss_metrics, metric) > 0;
}

// `finding` is `better` if B did less, and `worse` if A did.
void withhold(Finding finding, Contrast& contrast) {
  const auto withdraw = [&](Change& change) {
    if (change.verdict == finding) change.verdict = Finding::inconclusive;
  };
  for (Change& change : contrast.metrics) {
    if (finding == Finding::better || !is_about_losses(change.metric)) withdraw(change);
  }
  for (GroupChange& user : contrast.users) withdraw(user.wait);
  for (GroupChange& size : contrast.sizes) withdraw(size.wait);
}

// As many jobs may be lost, but larger ones, or sooner.
void weigh_undone_work(const std::array<std::string, 2>& letters, Contrast& contrast) {
  const Change* undone = contrast.find("core_seconds_undone");
  if (undone == nullptr || !(std::abs(undone->difference.mean) > undone_tolerance * undone->a)) return;
  const bool b_did_less = undone->difference.mean > 0;
  contrast.warnings.push_back(fmt::format(
      "{0} leaves more of the jobs' work undone. Doing less work is no saving, so {0} counts as better in nothing.",
      letters[b_did_less ? 1 : 0]));
  withhold(b_did_less ? Finding::better : Finding::worse, contrast);
}

// Doing less work is no saving.
void weigh_losses(const std::array<std::string, 2>& letters, Contrast& contrast) {
  const std::size_t warnings = contrast.warnings.size();
  for (const std::string_view metric : {loss_metrics[0], loss_metrics[1], loss_metrics[2], std::string_view("jobs")}) {
    const Change* change = contrast.find(metric);
    if (change == nullptr || change->difference.mean == 0) continue;
    const bool b_did_less = (change->difference.mean > 0) != (metric == "jobs");
    const std::string what = metric == "jobs" ? "fewer jobs" : fmt::format("more {} jobs", metric.substr(5));
    contrast.warnings.push_back(fmt::format(
        "{0} has {1} than {2} ({3} against {4}). Doing less work is no saving, so {0} counts as better in nothing.",
        letters[b_did_less ? 1 : 0], what, letters[b_did_less ? 0 : 1],
        format_amount(b_did_less ? change->b : change->a), format_amount(b_did_less ? change->a : change->b)));
    withhold(b_did_less ? Finding::better : Finding::worse, contrast);
  }
  if (contrast.warnings.size() == warnings) weigh_undone_work(letters, contrast);
}

// Hosts that are busier only because the same jobs took longer are no gain.
void weigh_utilization(Contrast& contrast) {
  const Change* busy = contrast.find("core_seconds");
  const Change* work = contrast.find("work_core_seconds");
  if (busy == nullptr || work == nullptr || difference(busy->a * work->b, busy->b * work->a) == 0) return;
  for (Change& change : contrast.metrics) {
    if (change.metric == "utilization" && change.verdict != Finding::same) change.verdict = Finding::inconclusive;
  }
}

void warn_of_deferred_work(const std::string& letter, Contrast& contrast) {
  const Change* busy = contrast.find("core_seconds");
  if (busy == nullptr || !(std::abs(busy->difference.mean) > 0.01 * busy->a)) return;
  contrast.warnings.push_back(
      fmt::format("Within the trimmed window, {}'s cores are busy {} as long as A's. Work that moves out of the "
                  "window takes its energy with it.",
                  letter, format_percent(busy->b / busy->a)));
}

// Any other format is a trace's, so that a new reader need not be named here.
constexpr std::array<std::string_view, 8> formats_without_jobs{"scenario", "plugin", "module",        "tags",
                                                               "hwloc",    "csv",    "lsb.threshold", "empty"};

std::vector<std::string> trace_hashes(const FinishedRun& run) {
  std::vector<std::string> hashes;
  for (const InputRecord& input : run.inputs) {
    if (std::ranges::count(formats_without_jobs, input.format) == 0) hashes.push_back(input.hash);
  }
  return hashes;
}

void compare_workloads(const Side& a, const Side& b, const std::string& letter, Contrast& contrast) {
  contrast.same_workload = a.samples.same_workload(b.samples);
  if (!contrast.same_workload) {
    contrast.warnings.push_back(fmt::format(
        "The workloads differ: A has {} and {} has {}, not all alike in number, user, submit time, size and run time. "
        "A change may come from that alone{}.",
        format_count(std::ssize(a.run.jobs), "job"), letter, format_count(std::ssize(b.run.jobs)),
        a.samples.replicas.empty() ? "" : ", so intervals are as wide as the noise of a single run"));
  } else if (trace_hashes(a.run) != trace_hashes(b.run)) {
    contrast.warnings.push_back(
        fmt::format("The workloads may differ: A and {} have the same jobs, but from other files, so limits and "
                    "requests may not be alike.",
                    letter));
  }
}

}  // namespace

std::string_view to_text(Finding finding) {
  constexpr std::array<std::string_view, 4> texts{"same", "better", "worse", "inconclusive"};
  return texts.at(static_cast<std::size_t>(finding));
}

std::string letter_of(std::size_t side) {
  return side < 26 ? std::string(1, static_cast<char>('A' + side)) : std::to_string(side + 1);
}

const Change* Contrast::find(std::string_view metric) const {
  const auto found = std::ranges::find(metrics, metric, &Change::metric);
  return found != metrics.end() ? &*found : nullptr;
}

Comparison compare_sides(std::vector<Side> sides, const Method& method) {
  std::vector<double> windows(sides.front().samples.counted().size());
  std::vector<std::vector<Figures>> figures(sides.size());
  for (std::size_t at = 0; at < windows.size(); ++at) {
    for (const Side& side : sides) windows[at] = std::max(windows[at], side.samples.counted()[at].all()["makespan_s"]);
    for (std::size_t side = 0; side < sides.size(); ++side)
      figures[side].push_back(sides[side].samples.counted()[at].over_window(windows[at]));
  }
  std::vector<Contrast> contrasts;
  for (std::size_t side = 1; side < sides.size(); ++side) {
    const Side& a = sides.front();
    const Side& b = sides[side];
    Contrast& contrast =
        contrasts.emplace_back(changes_of_metrics(figures.front(), figures[side], !a.samples.same_workload(b.samples)),
                               changes_of_groups(Group::Kind::user, a.samples, b.samples),
                               changes_of_groups(Group::Kind::size, a.samples, b.samples));
    std::ranges::stable_sort(contrast.users, {}, [](const GroupChange& user) {
      return user.wait.difference.mean * static_cast<double>(user.jobs);
    });
    compare_workloads(a, b, letter_of(side), contrast);
    weigh_losses({"A", letter_of(side)}, contrast);
    if (method.trim.any()) warn_of_deferred_work(letter_of(side), contrast);
    weigh_utilization(contrast);
    if (contrast.same_workload) contrast.parting = find_parting(a.run, b.run, letter_of(side));
  }
  return {method, std::move(sides), mean_of(windows), std::move(contrasts)};
}

}  // namespace joulesim
