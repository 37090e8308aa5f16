// One line of the Standard Workload Format, split at its blanks.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/units.hpp"

namespace joulesim::swf {

// clang-format off
enum Column : std::uint8_t {
  id, submit, wait, runtime, allocated, cpu_time, memory_used, requested, limit, memory_requested, status, user, group,
  executable, queue, partition, preceding_job, think_time, column_count,
};
// clang-format on

struct Row {
  std::array<std::string_view, column_count> text;
  std::array<double, column_count> number{};  // Meaningful for the leading `numeric` columns.
  std::size_t columns = 0;
  std::size_t numeric = 0;
  bool has_more = false;

  void parse(std::string_view line);

  [[nodiscard]] std::string_view name(Column column) const { return number[column] < 0 ? "" : text[column]; }

  // The column's value as a duration in seconds. Throws Damage if it is out of range.
  [[nodiscard]] Duration seconds(Column column) const {
    const auto whole = static_cast<std::int64_t>(number[column] >= 0 && number[column] < 3e10 ? number[column] : 0);
    return static_cast<double>(whole) == number[column] ? std::chrono::seconds{whole} : unusual_seconds(column);
  }

 private:
  [[nodiscard]] Duration unusual_seconds(Column column) const;
};

}  // namespace joulesim::swf
