// What is known of each metric beyond its value: which way is better, and how to show it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace joulesim {

enum class Prefer : std::uint8_t { lower, higher, neither };

// Jobs that a run did not get done.
inline constexpr std::array<std::string_view, 3> loss_metrics{"jobs_killed", "jobs_rejected", "jobs_unfinished"};

// The share by which `core_seconds_undone` may rise through rounding alone.
inline constexpr double undone_tolerance = 0.001;

// Of every run, or of those with some feature.
std::span<const std::string_view> metric_names();
Prefer preference(std::string_view metric);
// True for energy, cost and carbon, which work takes with it when it moves out of a trimmed window.
bool follows_work(std::string_view metric);
// True if every run has a whole number of it.
bool is_count(std::string_view metric);

struct MetricUnit {
  double size = 1;
  std::string_view suffix;
};

// The one that suits figures of that magnitude.
MetricUnit unit_of(std::string_view metric, double magnitude);

// With its unit, and as many digits as `beside` needs to be told from it.
std::string format_metric(std::string_view metric, double value);
std::string format_metric(std::string_view metric, double value, double beside);
// "+3.1%" of `base`, or with a sign and unit if `base` is 0.
std::string format_change(std::string_view metric, double change, double base);

}  // namespace joulesim
