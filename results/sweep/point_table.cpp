#include "results/sweep/point_table.hpp"

#include <fmt/core.h>

#include "models/notes.hpp"
#include "models/text/format.hpp"
#include "models/text/strings.hpp"
#include "results/compare/metrics.hpp"

namespace joulesim {

std::vector<std::vector<std::string>> point_table(const Sweep& sweep, const Front& front,
                                                  std::span<const std::size_t> rows) {
  std::vector<std::string> metrics;
  const auto add = [&](std::string_view metric) {
    if (std::ranges::count(metrics, metric) == 0) metrics.emplace_back(metric);
  };
  for (const Measure& measure : front.measures) {
    if (!measure.axis) add(measure.name);
  }
  add("wait_p95_s");
  add("utilization");
  for (const std::string_view loss : loss_metrics) {
    if (std::ranges::any_of(rows, [&](std::size_t row) { return front.points[row].means[loss] > 0; })) add(loss);
  }
  std::vector<std::vector<std::string>> table(1);
  for (const Axis& axis : sweep.axes) table[0].push_back(printable(axis.key));
  table[0].insert(table[0].end(), metrics.begin(), metrics.end());
  for (const std::size_t row : rows) {
    const auto& [point, means] = front.points[row];
    std::vector<std::string>& cells = table.emplace_back();
    for (std::size_t at = 0; at < point.size(); ++at) cells.push_back(printable(sweep.axes[at].values[point[at]]));
    for (const std::string& metric : metrics)
      cells.push_back(means.entries().empty() ? "failed" : format_metric(metric, means[metric]));
  }
  return table;
}

std::string describe_point(const std::vector<Axis>& axes, const Point& point) {
  return printable(list_some(assignments_at(axes, point), axes.size()));
}

std::vector<std::string> describe_failures(const Sweep& sweep) {
  constexpr std::size_t most = 5;
  std::vector<std::string> lines;
  for (std::size_t at = 0; at < sweep.runs.size() && lines.size() < most; ++at) {
    const SweepRun& run = sweep.runs[at];
    if (!run.error.empty())
      lines.push_back(fmt::format("Run {} ({}): {}", at, describe_point(sweep.axes, run.point), printable(run.error)));
  }
  const auto failed = std::ranges::count_if(sweep.runs, [](const SweepRun& run) { return !run.error.empty(); });
  if (failed > std::ssize(lines)) lines.push_back(format_count(failed - std::ssize(lines)) + " more runs failed.");
  return lines;
}

std::vector<std::string> assumptions_of(const Sweep& sweep) {
  std::vector<std::string> lines = sweep.notes.assumptions;
  if (sweep.notes.watts_assumed) lines.emplace_back(about_assumed_watts);
  return lines;
}

}  // namespace joulesim
