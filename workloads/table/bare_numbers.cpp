#include "workloads/table/bare_numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "models/text/error.hpp"
#include "models/text/parse.hpp"

namespace joulesim::table {

using namespace std::chrono_literals;

namespace {

// A spreadsheet's day numbers for 1 January 2000 and 1 January 2050.
constexpr double first_day_number = 36'526;
constexpr double last_day_number = 54'789;
constexpr Time real_dates{100'000'000s};

}  // namespace

void BareNumbers::add(std::string_view submit_cell, std::string_view start_cell, std::string_view runtime_cell,
                      const JobDraft& job) {
  for (const std::string_view cell : {submit_cell, start_cell}) {
    const double number = parse_number(cell).value_or(0);
    if (number < first_day_number || number > last_day_number) continue;
    any_day_number_ = true;
    any_time_of_day_ = any_time_of_day_ || number != std::floor(number);
  }
  lead_over_zeros_ += job.submit > Time{} ? 1 : -1;
  if (job.submit > Time{}) first_submit_after_zero_ = std::min(first_submit_after_zero_, job.submit);
  first_submit_ = std::min(first_submit_, job.submit);
  last_submit_ = std::max(last_submit_, job.submit);
  longest_runtime_ = std::max(longest_runtime_, job.recorded.runtime);
  all_submits_bare_ = all_submits_bare_ && parse_number(submit_cell);
  all_runtimes_bare_ = all_runtimes_bare_ && parse_number(runtime_cell);
  any_runtime_fractional_ = any_runtime_fractional_ || job.recorded.runtime % 1s != Duration{};
}

void BareNumbers::require_seconds(const std::string& file, const TraceSource& source) const {
  if (first_submit_ == never) return;
  // An empty cell of a spreadsheet may be saved as 0.
  const double least = to_seconds(any_time_of_day_ && lead_over_zeros_ > 0 ? first_submit_after_zero_ : first_submit_);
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

}  // namespace joulesim::table
