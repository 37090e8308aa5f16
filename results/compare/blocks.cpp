#include "results/compare/blocks.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "results/compare/statistics.hpp"

namespace joulesim {
namespace {

constexpr double shortest_period = 86'400;  // One day, since load has a daily cycle.
constexpr std::int64_t fewest_jobs_in_a_block = 5;
constexpr std::int32_t fewest_blocks = 4;

// How the values of the blocks combine into the metric of the whole run.
struct Aggregate {
  enum class Kind : std::uint8_t { sum, mean, highest };

  Kind kind = Kind::sum;
  std::string_view weight;  // The entry that weights a block. Empty for equal weights.
};

Aggregate aggregate_of(std::string_view metric) {
  using Kind = Aggregate::Kind;
  if (metric == "wait_max_s" || metric == "cost_demand") return {Kind::highest};
  if (metric == "response_area_weighted_s" || metric == "energy_per_core_hour_j")
    return {Kind::mean, "work_core_seconds"};
  if (metric == "utilization") return {Kind::mean, block_length};
  if (metric.starts_with("wait_") || metric.find("_mean") != std::string_view::npos || metric == "energy_delay_js")
    return {Kind::mean, block_jobs};
  if (metric.starts_with("jobs") || metric == "energy_jobs_j" || metric == "work_core_seconds") return {Kind::sum};
  return {Kind::sum, block_length};
}

using PerBlock = std::array<double, block_count>;

// Returns how far each block moves the run's metric from what the other blocks would give. The values sum to zero.
PerBlock influences(std::string_view metric, const Blocks& blocks) {
  const auto [kind, weight] = aggregate_of(metric);
  PerBlock values{};
  PerBlock shares{};
  double all = 0;
  for (std::size_t at = 0; at < block_count; ++at) {
    if (std::isnan(blocks[at][metric])) continue;
    values[at] = blocks[at][metric];
    all += shares[at] = weight.empty() ? 1 : blocks[at][weight];
  }
  double whole = 0;
  for (std::size_t at = 0; at < block_count; ++at) {
    shares[at] = all > 0 ? shares[at] / all : 0;
    whole += values[at] * (kind == Aggregate::Kind::sum ? 1 : shares[at]);
  }
  for (std::size_t at = 0; at < block_count; ++at) {
    switch (kind) {
      case Aggregate::Kind::sum: values[at] -= whole * shares[at]; break;
      case Aggregate::Kind::mean: values[at] = (values[at] - whole) * shares[at]; break;
      // A maximum comes from one block, so it varies as much as a single block does.
      case Aggregate::Kind::highest: values[at] = (values[at] - whole) * std::sqrt(shares[at]); break;
    }
  }
  return values;
}

// Returns NaN if no replica has the metric in that block.
double mean_in_block(std::string_view metric, std::span<const Blocks> replicas, std::size_t block) {
  std::vector<double> values;
  for (const Blocks& blocks : replicas) {
    if (!std::isnan(blocks[block][metric])) values.push_back(blocks[block][metric]);
  }
  return values.empty() ? std::numeric_limits<double>::quiet_NaN() : mean_of(values);
}

}  // namespace

std::vector<Period> split_into_blocks(const StoredJobs& jobs, Period period) {
  const double length = period.length() / block_count;
  if (period.length() < shortest_period) return {};
  std::array<std::int64_t, block_count> counts{};
  double excess = 0;  // The sum of (run time - block length) over the jobs.
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (!jobs.started(job) || jobs.submit[job] < period.from || jobs.submit[job] > period.to) continue;
    ++counts[std::min(block_count - 1, static_cast<std::size_t>((jobs.submit[job] - period.from) / length))];
    excess += jobs.end[job] - jobs.start[job] - length;
  }
  const auto filled = std::ranges::count_if(counts, [](std::int64_t count) { return count >= fewest_jobs_in_a_block; });
  if (excess > 0 || filled < fewest_blocks) return {};
  std::vector<Period> blocks;
  for (double at = 0; blocks.size() < block_count; ++at)
    blocks.push_back({period.from + at * length, period.from + (at + 1) * length});
  return blocks;
}

BlockEvidence weigh_blocks(std::string_view metric, std::span<const Blocks> a, std::span<const Blocks> b) {
  if (std::ranges::any_of(a, &Blocks::empty) || std::ranges::any_of(b, &Blocks::empty)) return {};
  BlockEvidence evidence;
  for (std::size_t block = 0; block < block_count; ++block) {
    const double of_a = mean_in_block(metric, a, block);
    const double of_b = mean_in_block(metric, b, block);
    if (std::isnan(of_a) || std::isnan(of_b)) continue;
    ++evidence.blocks;
    evidence.b_lower += difference(of_a, of_b) < 0 ? 1 : 0;
    evidence.b_higher += difference(of_a, of_b) > 0 ? 1 : 0;
  }
  if (evidence.blocks < fewest_blocks) return {};
  PerBlock on_difference{};
  for (std::size_t replica = 0; replica < a.size(); ++replica) {
    const PerBlock on_a = influences(metric, a[replica]);
    const PerBlock on_b = influences(metric, b[replica]);
    for (std::size_t at = 0; at < block_count; ++at)
      on_difference[at] += (on_b[at] - on_a[at]) / static_cast<double>(a.size());
  }
  double squares = 0;
  for (const double influence : on_difference) squares += influence * influence;
  const double blocks = evidence.blocks;
  evidence.margin = margin_of(std::sqrt(squares * blocks / (blocks - 1)), blocks - 1);
  return evidence;
}

}  // namespace joulesim
