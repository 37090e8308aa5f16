// The keys that a study varies, and the points that it picks among their values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/text/setting.hpp"
#include "results/sweep/sweep.hpp"

namespace joulesim {

inline constexpr std::int64_t most_runs = 100'000;

// "KEY=A,B,C", where each may be a range: "16..64", "16..64:8", "16..512:x2" or "10m..1h:10m".
Axis parse_axis(std::string_view assignment);
// From `sweep.vary`, whose values are lists or such text.
std::vector<Axis> read_axes(const Setting& table);
// Each of `assignments` is for parse_axis(), and replaces any axis that has its key.
void add_axes(const std::vector<std::string>& assignments, std::vector<Axis>& axes);

double count_points(const std::vector<Axis>& axes);
// All of them, or a sample of so many, in an order in which the last axis changes fastest.
std::vector<Point> pick_points(const std::vector<Axis>& axes, std::optional<std::int64_t> sample, std::uint64_t seed);

}  // namespace joulesim
