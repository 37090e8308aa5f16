// Points of a sweep as rows of text, for the terminal and the report.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "results/sweep/pareto.hpp"

namespace joulesim {

// A header, and for each of `rows` the point's keys, its two measures and its losses, if any has some.
std::vector<std::vector<std::string>> point_table(const Sweep& sweep, const Front& front,
                                                  std::span<const std::size_t> rows);

// "hosts.cpu.count=64, backfill.policy=easy", fit to print.
std::string describe_point(const std::vector<Axis>& axes, const Point& point);
// The first few, each with its point.
std::vector<std::string> describe_failures(const Sweep& sweep);
// With that about the watts.
std::vector<std::string> assumptions_of(const Sweep& sweep);

}  // namespace joulesim
