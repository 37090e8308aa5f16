#include "models/dependency_target.hpp"

#include <fmt/core.h>

#include "models/job.hpp"
#include "text/parse.hpp"

namespace joulesim {

std::optional<DependencyTarget> parse_dependency(std::string_view word) {
  constexpr std::string_view opening = "started(";
  const bool only_start = word.starts_with(opening) && word.ends_with(')');
  if (only_start) word = word.substr(opening.size(), word.size() - opening.size() - 1);
  const bool has_task = word.ends_with(']');
  const auto id = parse_integer(has_task ? take_until(word, "[") : word);
  if (!id) return std::nullopt;
  if (!has_task) return DependencyTarget{*id, DependencyTarget::all_tasks, only_start};
  const std::int64_t task = parse_integer(word.substr(0, word.size() - 1)).value_or(-1);
  if (task < 0 || task > INT32_MAX) return std::nullopt;
  return DependencyTarget{*id, static_cast<std::int32_t>(task), only_start};
}

std::string to_text(const DependencyTarget& awaited) {
  const std::string job = awaited.task == DependencyTarget::all_tasks ? std::to_string(awaited.id)
                                                                      : fmt::format("{}[{}]", awaited.id, awaited.task);
  return awaited.only_start ? "started(" + job + ")" : job;
}

std::vector<DependencyTarget> parse_dependencies(std::string_view after) {
  std::vector<DependencyTarget> all;
  for (const std::string_view word : split(after, id_separators)) {
    if (const auto awaited = parse_dependency(word)) all.push_back(*awaited);
  }
  return all;
}

}  // namespace joulesim
