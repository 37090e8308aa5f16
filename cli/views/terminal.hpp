// The pieces of text output that commands share.
#pragma once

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

 private:
  std::string shown_;
};

}  // namespace joulesim::cli
