// A comparison in words, for the terminal and the report alike.
#pragma once

#include <string>
#include <vector>

#include "results/compare/comparison.hpp"

namespace joulesim {

// Of a single run, or of one side against the first.
std::string finding_of(const Side& side);
std::string finding_of(const Comparison& comparison, std::size_t contrast);

// How the figures came about, a sentence each.
std::vector<std::string> describe_method(const Comparison& comparison);

// A note that only some runs have is marked with their letters.
std::vector<std::string> notes_of(const Comparison& comparison, std::vector<std::string> FinishedRun::* kind);

// "-3.4% to -2.8%". Empty without blocks or noise.
std::string format_interval(const Change& change);
// Empty for a change of a metric that has no better side.
std::string_view shown_verdict(const Change& change);
// "5 of 6", the blocks that B won. Empty without blocks, without a change, or if the metric has no better side.
std::string format_blocks_won(const Change& change);
// The runs' caveats, without those that the trim has dealt with.
std::vector<std::string> caveats_of(const Comparison& comparison);

// The other side's figure that A's needs the most digits to be told from. Changes may be null.
double nearest_to_a(std::span<const Change* const> changes, double a);

// A metric's changes, one for each side but the first. They are null where neither has the metric, or where A's figure
// is another, since that pair has another window. Such a metric has a row for each of A's figures.
struct MetricRow {
  std::string metric;
  double a = 0;
  std::vector<const Change*> changes;
  std::string pairs;  // " (A, C)" if the metric has several rows.
};

// Without the metrics that are 0 or missing everywhere. It refers to the comparison.
std::vector<MetricRow> metric_rows(const Comparison& comparison);

}  // namespace joulesim
