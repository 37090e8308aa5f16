// Tells when the bare numbers of a job table are unlikely to be the seconds that they are read as.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "workloads/trace.hpp"

namespace joulesim::table {

class BareNumbers {
 public:
  // Hears the cells of each job, and what they were read as.
  void add(std::string_view submit_cell, std::string_view start_cell, std::string_view runtime_cell,
           const JobDraft& job);
  // Throws InputError if the times look like dates or the run times like days, unless the source says what they are.
  void require_seconds(const std::string& file, const TraceSource& source) const;

 private:
  Time first_submit_ = never;
  Time last_submit_ = Time::min();
  Duration longest_runtime_{};
  bool all_submits_bare_ = true;
  bool all_runtimes_bare_ = true;
  bool any_runtime_fractional_ = false;
  bool any_day_number_ = false;   // Among the submit times and the starts.
  bool any_time_of_day_ = false;  // One of those has a fraction.
  Time first_submit_after_zero_ = never;
  std::int64_t lead_over_zeros_ = 0;  // The submit times that are not 0, less those that are.
};

}  // namespace joulesim::table
