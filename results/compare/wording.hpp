// The text of a comparison, shared by the terminal output and the HTML report.
#pragma once

#include <string>
#include <vector>

#include "results/compare/comparison.hpp"

namespace joulesim {

// These return the headline sentence: for a single run, or for one side compared with the first.
std::string finding_of(const Side& side);
std::string finding_of(const Comparison& comparison, std::size_t contrast);

// Returns a sentence each on the replicas, the confidence intervals and the window that the metrics cover.
std::vector<std::string> describe_method(const Comparison& comparison);

// Merges the sides' assumptions, caveats or warnings. A note that only some sides have is marked with their letters.
std::vector<std::string> notes_of(const Comparison& comparison, std::vector<std::string> FinishedRun::* kind);

// Formats the confidence interval, as in "-3.4% to -2.8%". Empty if there is no interval or it has no width.
std::string format_interval(const Change& change);
// Returns the verdict to print. It is empty if a metric with no preferred direction has changed.
std::string_view shown_verdict(const Change& change);
// Formats the blocks in which B is better: "5 of 6". Empty without blocks, a change or a preferred direction.
std::string format_blocks_won(const Change& change);
// Returns the runs' caveats, except those about a start or end that the trim excludes.
std::vector<std::string> caveats_of(const Comparison& comparison);

// Returns the differing value nearest to `a`, which decides how many digits `a` is printed with. Entries may be null.
double nearest_to_a(std::span<const Change* const> changes, double a);

// A table row with one change for each side but the first. A's value can depend on the pair's common window, so a
// metric has a row for each such value. A change is null if it belongs in another row or neither side has the metric.
struct MetricRow {
  std::string metric;
  double a = 0;
  std::vector<const Change*> changes;
  std::string pairs;  // " (A, C)" if the metric has several rows.
};

// Leaves out the metrics that are 0 or missing on all sides. The rows point into `comparison`.
std::vector<MetricRow> metric_rows(const Comparison& comparison);

}  // namespace joulesim
