// Detects a table whose unitless numbers, which are read as seconds, are more likely dates or days.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "text/error.hpp"
#include "text/parse.hpp"
#include "workloads/trace.hpp"

namespace joulesim::table {

using namespace std::chrono_literals;

class BareNumbers {
 public:
  // Call it for each job, with the text of its cells and the job that was parsed from them.
  void add(std::string_view submit_cell, std::string_view start_cell, std::string_view runtime_cell,
           const JobDraft& job) {
    const std::optional<double> submit = parse_number(submit_cell);
    for (const double number : {submit.value_or(0), parse_number(start_cell).value_or(0)}) {
      if (number < first_day_number || number > last_day_number) continue;
      any_day_number_ = true;
      any_time_of_day_ = any_time_of_day_ || number != std::floor(number);
    }
    lead_over_zeros_ += job.submit > Time{} ? 1 : -1;
    if (job.submit > Time{}) first_submit_after_zero_ = std::min(first_submit_after_zero_, job.submit);
    first_submit_ = std::min(first_submit_, job.submit);
    last_submit_ = std::max(last_submit_, job.submit);
    longest_runtime_ = std::max(longest_runtime_, job.recorded.runtime);
    all_submits_bare_ = all_submits_bare_ && submit;
    all_runtimes_bare_ = all_runtimes_bare_ && parse_number(runtime_cell);
    any_runtime_fractional_ = any_runtime_fractional_ || job.recorded.runtime % 1s != Duration{};
  }

  // Throws InputError if the times look like dates or the run times like days, unless `source` gives their notation.
  void require_seconds(const std::string& file, const TraceSource& source) const {
    if (first_submit_ == never) return;
    // An empty cell of a spreadsheet may be saved as 0.
    const double least =
        to_seconds(any_time_of_day_ && lead_over_zeros_ > 0 ? first_submit_after_zero_ : first_submit_);
    const auto all_between = [&](double from, double to) {
      return all_submits_bare_ && least >= from && to_seconds(last_submit_) <= to;
    };
    const auto refuse_if = [&](bool doubtful, const char* like, const char* remedy) {
      if (!doubtful || source.times) return;
      throw InputError(file, fmt::format("has times that look like {}", like),
                       fmt::format(R"({}, or set workload.times = "seconds" if that is what they are.)", remedy));
    };
    refuse_if(all_between(first_day_number, last_day_number) ||
                  (any_day_number_ && !all_submits_bare_ && last_submit_ > real_dates),
              "a spreadsheet's day numbers", R"(Set workload.times = "days")");
    refuse_if(all_between(19'900'101, 20'500'101), "dates like 20240301", "Write them like 2024-03-01");
    refuse_if(all_between(199'001'010'000, 205'001'010'000), "202403010830", "Write them like 2024-03-01T08:30");

    // A spreadsheet gives the difference of two dates in days.
    const bool has_dates = !all_submits_bare_ || source.times == TimeNotation::days;
    const bool too_short = longest_runtime_ < 1s || (longest_runtime_ < 1min && last_submit_ - first_submit_ >= 1h);
    if (has_dates && all_runtimes_bare_ && any_runtime_fractional_ && too_short && !source.durations) {
      throw InputError(file, "its run times look like a spreadsheet's fractions of a day",
                       R"(Set workload.durations to "days", or to "seconds" if that is what they are.)");
    }
  }

 private:
  static constexpr Time real_dates{100'000'000s};

  Time first_submit_ = never;
  Time last_submit_ = Time::min();
  Duration longest_runtime_{};
  bool all_submits_bare_ = true;
  bool all_runtimes_bare_ = true;
  bool any_runtime_fractional_ = false;
  bool any_day_number_ = false;   // A submit or start time looks like a spreadsheet's day number.
  bool any_time_of_day_ = false;  // Such a day number has a fraction.
  Time first_submit_after_zero_ = never;
  std::int64_t lead_over_zeros_ = 0;  // The number of nonzero submit times minus the number of zero ones.
};

}  // namespace joulesim::table
