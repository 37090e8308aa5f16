// The pieces of text output that commands share.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/text/calendar.hpp"

namespace joulesim::cli {

// A label in a column of its own, on standard output.
void print_row(std::string_view label, std::string_view text);
std::string format_period(Time from, Time to, const TimeZone& zone);

// Columns as wide as their longest cell. Those that `left` marks, from the first on, are aligned to the left.
void print_table(const std::vector<std::vector<std::string>>& rows, const std::vector<bool>& left);

// After an empty line and the title. Nothing without items.
void print_list(std::string_view title, std::span<const std::string> items);

// Each as "joulesim: KIND: text", on standard error.
void print_notes(std::string_view kind, std::span<const std::string> notes);

// It leaves no trace, and shows nothing unless standard error is a terminal.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::string_view activity);
  void show(std::string_view activity, double share);
  // As judged by the pace since its first call.
  void show_time_left(std::string_view activity, double share);

 private:
  std::string shown_;
  std::optional<std::pair<std::chrono::steady_clock::time_point, double>> first_;
};

}  // namespace joulesim::cli
