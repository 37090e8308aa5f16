// One of the jobs that another waits for: "7" is all its tasks, "7[2]" one of them, and "started(7)" only their start.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joulesim {

struct Awaited {
  static constexpr std::int32_t all_tasks = -1;

  std::int64_t id = 0;
  std::int32_t task = all_tasks;
  bool only_start = false;

  auto operator<=>(const Awaited&) const = default;
};

// Each counts a job and one that it names.
struct DependencyCounts {
  std::int64_t all = 0;
  std::int64_t outside = 0;  // On jobs that the workload lacks. They count as met.
};

std::optional<Awaited> parse_awaited(std::string_view word);
std::string to_text(const Awaited& awaited);
// Of a Request's `after`.
std::vector<Awaited> all_awaited(std::string_view after);

}  // namespace joulesim
