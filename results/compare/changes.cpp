#include "results/compare/changes.hpp"

#include <algorithm>
#include <cmath>

#include "results/compare/metrics.hpp"
#include "results/summary.hpp"

namespace joulesim {
namespace {

// One side's figures of one metric. Each list has an entry for each replica, or for the run itself.
struct Measured {
  std::vector<double> values;
  std::span<const Blocks> blocks;
};

Change change_of(std::string_view metric, const Measured& a, const Measured& b, bool unlike_workloads) {
  std::vector<double> differences(a.values.size());
  std::ranges::transform(a.values, b.values, differences.begin(), difference);
  const Estimate of_replicas = estimate_mean(differences, unlike_workloads);
  const BlockEvidence evidence = weigh_blocks(metric, a.blocks, b.blocks);
  const Prefer prefer = preference(metric);
  const bool is_same = std::ranges::count(differences, 0.0) == std::ssize(differences);
  const double mean = of_replicas.mean;
  // A difference that is in none of the blocks arose outside them, where nothing tells how it varies.
  const double of_blocks = evidence.b_lower + evidence.b_higher > 0 ? evidence.margin : no_figure;
  const double margin = is_same ? 0 : std::hypot(of_blocks, differences.size() > 1 ? of_replicas.high - mean : 0);
  Change change{std::string(metric), mean_of(a.values), mean_of(b.values), {mean, mean - margin, mean + margin}};
  // Only a cost can fall by more than all of it.
  if (!metric.starts_with("cost") && change.difference.low < -change.a) change.difference.low = -change.a;
  change.blocks = evidence.blocks;
  if (prefer != Prefer::neither) change.blocks_won = prefer == Prefer::lower ? evidence.b_lower : evidence.b_higher;
  change.a_alone = change.a;
  change.b_alone = change.b;
  if (is_same) return change;
  change.verdict = Finding::inconclusive;
  if (prefer != Prefer::neither && std::abs(mean) > margin)
    change.verdict = (mean < 0) == (prefer == Prefer::lower) ? Finding::better : Finding::worse;
  return change;
}

// The figures of all jobs of one side, over its common window with another.
class SideOverWindow {
 public:
  SideOverWindow(std::span<const Sample> own, std::span<const Sample> other) : own_(own) {
    for (std::size_t at = 0; at < own.size(); ++at) {
      windows_.push_back(std::max(own[at].all()["makespan_s"], other[at].all()["makespan_s"]));
      figures_.push_back(own[at].over_window(windows_.back()));
      blocks_.push_back(own[at].blocks_over_window(windows_.back()));
    }
  }

  [[nodiscard]] double window_seconds() const { return mean_of(windows_); }
  [[nodiscard]] bool has_blocks() const { return std::ranges::none_of(blocks_, &Blocks::empty); }

  [[nodiscard]] Measured measure(std::string_view metric) const {
    Measured measured{.blocks = blocks_};
    for (const Figures& figures : figures_) measured.values.push_back(figures[metric]);
    return measured;
  }

  [[nodiscard]] double alone(std::string_view metric) const {
    std::vector<double> values(own_.size());
    std::ranges::transform(own_, values.begin(), [&](const Sample& sample) { return sample.all()[metric]; });
    return mean_of(values);
  }

 private:
  std::span<const Sample> own_;
  std::vector<double> windows_;
  std::vector<Figures> figures_;
  std::vector<Blocks> blocks_;
};

// `blocks` takes those that the result refers to.
Measured mean_wait_of(const Group& group, const Samples& samples, std::vector<Blocks>& blocks) {
  Measured measured;
  for (const Sample& sample : samples.counted()) {
    measured.values.push_back(sample.figure(group, "wait_mean_s"));
    blocks.push_back(sample.parts.contains(group) ? sample.parts.at(group).blocks : Blocks{});
  }
  measured.blocks = blocks;
  return measured;
}

}  // namespace

Contrast contrast_of_metrics(const Samples& a, const Samples& b) {
  const SideOverWindow of_a(a.counted(), b.counted());
  const SideOverWindow of_b(b.counted(), a.counted());
  Contrast contrast{.window_seconds = of_a.window_seconds(), .has_blocks = of_a.has_blocks() && of_b.has_blocks()};
  Figures either = a.counted().front().all();
  for (const auto& [name, value] : b.counted().front().all().entries()) either.set(name, value);
  either.erase("first_submit_s");
  for (const auto& [name, value] : either.entries()) {
    Change& change =
        contrast.metrics.emplace_back(change_of(name, of_a.measure(name), of_b.measure(name), !a.same_workload(b)));
    change.a_alone = of_a.alone(name);
    change.b_alone = of_b.alone(name);
  }
  return contrast;
}

std::vector<GroupChange> changes_of_groups(Group::Kind kind, const Samples& a, const Samples& b) {
  std::vector<GroupChange> changes;
  for (const auto& [group, part] : a.plain.parts) {
    if (group.kind != kind) continue;
    std::vector<Blocks> of_a;
    std::vector<Blocks> of_b;
    Change change =
        change_of("wait_mean_s", mean_wait_of(group, a, of_a), mean_wait_of(group, b, of_b), !a.same_workload(b));
    if (!std::isnan(change.a) && !std::isnan(change.b))
      changes.push_back({group, std::llround(part.figures["jobs"]), std::move(change)});
  }
  return changes;
}

}  // namespace joulesim
