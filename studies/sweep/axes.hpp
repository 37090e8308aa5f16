// The scenario keys that a study varies (its axes), and the combinations of their values (its points).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/sweep/sweep.hpp"
#include "text/setting.hpp"

namespace joulesim {

inline constexpr std::int64_t most_runs = 100'000;

// Parses "KEY=A,B,C", where each value may be a range: "16..64", "16..64:8", "16..512:x2" or "10m..1h:10m".
Axis parse_axis(std::string_view assignment);
// Reads the table `sweep.vary`, whose values are lists or text in the syntax above.
std::vector<Axis> read_axes(const Setting& table);
// Parses each assignment with parse_axis() and adds it to `axes`, replacing any axis with the same key.
void add_axes(const std::vector<std::string>& assignments, std::vector<Axis>& axes);

double count_points(const std::vector<Axis>& axes);
// Returns all points, or a random sample of `sample` points, ordered so that the last axis changes fastest.
std::vector<Point> pick_points(const std::vector<Axis>& axes, std::optional<std::int64_t> sample, std::uint64_t seed);

}  // namespace joulesim
