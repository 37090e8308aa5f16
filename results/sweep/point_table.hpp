// Points of a sweep as rows of text, for the terminal and the report.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "results/sweep/pareto.hpp"

namespace joulesim {

// The measures that an idle cluster adds to, if the points' runs differ in length. Their figures over each point's own
// time cannot be set side by side.
std::vector<std::string> measures_over_windows(const Front& front);
// The point against which those are shown: the first that has figures. Null if none has.
const PointFigures* reference_point(const Front& front);
// How to read those measures. Empty if there are none.
std::string about_windows(const Sweep& sweep, const Front& front);

// A header, and for each of `rows` the point's keys, its two measures and its losses, if any has some. A measure over
// windows is followed by its change from the reference point.
std::vector<std::vector<std::string>> point_table(const Sweep& sweep, const Front& front,
                                                  std::span<const std::size_t> rows);

// "hosts.cpu.count=64, backfill.policy=easy", fit to print.
std::string describe_point(const std::vector<Axis>& axes, const Point& point);
// The first few, each with its point.
std::vector<std::string> describe_failures(const Sweep& sweep);
// With that about the watts.
std::vector<std::string> assumptions_of(const Sweep& sweep);

}  // namespace joulesim
