#include "results/compare/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "models/text/format.hpp"
#include "models/text/strings.hpp"
#include "results/compare/changes.hpp"
#include "results/compare/metrics.hpp"
#include "results/compare/parting.hpp"
#include "results/compare/revisions.hpp"

namespace joulesim {
namespace {

// Slowdown is left out, since it is worked out again from the stored jobs.
void weigh_revisions(const Side& a, const Side& b, const Trim& trim, Contrast& contrast) {
  std::vector<std::string> redefined;
  for (Change& change : contrast.metrics) {
    if (change.metric == "bounded_slowdown_mean" || change.verdict == Finding::same ||
        !is_redefined(change.metric, a.samples.plain, b.samples.plain, trim))
      continue;
    redefined.push_back(change.metric);
    change.verdict = Finding::inconclusive;
  }
  if (redefined.empty()) return;
  contrast.warnings.push_back(
      fmt::format("{} was written by an earlier joulesim, which defined {} otherwise. Run its scenario again.",
                  printable((a.run.revision < b.run.revision ? a : b).name), list_some(redefined, redefined.size())));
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

// Energy that moves to the cloud leaves the site's carbon, and is no saving of it.
void weigh_cloud_carbon(const std::string& letter, Contrast& contrast) {
  const Change* cloud = contrast.find("energy_cloud_j");
  if (cloud == nullptr || contrast.find("carbon_kg") == nullptr) return;
  if (difference(std::fmax(cloud->a, 0), std::fmax(cloud->b, 0)) == 0) return;
  contrast.warnings.push_back(fmt::format(
      "A and {} draw unlike energy in the cloud, whose carbon is not counted, so carbon gets no verdict.", letter));
  for (Change& change : contrast.metrics) {
    if (change.metric.starts_with("carbon") && change.verdict != Finding::same) change.verdict = Finding::inconclusive;
  }
}

void weigh_deferred_work(const std::string& letter, Contrast& contrast) {
  const Change* busy = contrast.find("core_seconds");
  if (busy == nullptr || !(std::abs(busy->difference.mean) > 0.01 * busy->a)) return;
  contrast.warnings.push_back(
      fmt::format("Within the trimmed window, {}'s cores are busy {} as long as A's. Work that moves out of the "
                  "window takes its energy with it.",
                  letter, format_percent(busy->b / busy->a)));
  const Finding of_less_work = busy->difference.mean < 0 ? Finding::better : Finding::worse;
  for (Change& change : contrast.metrics) {
    if (follows_work(change.metric) && change.verdict == of_less_work) change.verdict = Finding::inconclusive;
  }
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
  std::vector<Contrast> contrasts;
  for (std::size_t side = 1; side < sides.size(); ++side) {
    const Side& a = sides.front();
    const Side& b = sides[side];
    Contrast& contrast = contrasts.emplace_back(contrast_of_metrics(a.samples, b.samples));
    contrast.users = changes_of_groups(Group::Kind::user, a.samples, b.samples);
    contrast.sizes = changes_of_groups(Group::Kind::size, a.samples, b.samples);
    std::ranges::stable_sort(contrast.users, {}, [](const GroupChange& user) {
      return user.wait.difference.mean * static_cast<double>(user.jobs);
    });
    compare_workloads(a, b, letter_of(side), contrast);
    weigh_losses({"A", letter_of(side)}, contrast);
    if (method.trim.any()) weigh_deferred_work(letter_of(side), contrast);
    weigh_utilization(contrast);
    weigh_cloud_carbon(letter_of(side), contrast);
    weigh_revisions(a, b, method.trim, contrast);
    if (contrast.same_workload) contrast.parting = find_parting(a.run, b.run, letter_of(side));
  }
  return {method, std::move(sides), std::move(contrasts)};
}

}  // namespace joulesim
