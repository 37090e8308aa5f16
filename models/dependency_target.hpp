// What a job depends on: "7" is all tasks of job 7, "7[2]" is one task, and "started(7)" is only the start of job 7.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim {

struct DependencyTarget {
  static constexpr std::int32_t all_tasks = -1;

  std::int64_t id = 0;
  std::int32_t task = all_tasks;
  bool only_start = false;

  auto operator<=>(const DependencyTarget&) const = default;
};

// Counts dependencies. Each is a pair of a dependent job and a job that it names.
struct DependencyCounts {
  std::int64_t all = 0;
  std::int64_t outside = 0;  // Dependencies on jobs that are not in the workload. These count as satisfied.
};

std::optional<DependencyTarget> parse_dependency(std::string_view word);
std::string to_text(const DependencyTarget& awaited);
// Parses Request::after, skipping malformed words.
std::vector<DependencyTarget> parse_dependencies(std::string_view after);

}  // namespace joulesim
