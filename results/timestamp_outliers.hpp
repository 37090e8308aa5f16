// Finds the jobs whose times lie years from the rest, as when a record has a date in 1970 or 2200.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/job.hpp"
#include "text/calendar.hpp"

namespace joulesim {

// No real job runs or waits for so long, and no cluster stands empty for so long.
inline constexpr Duration outlying_length = 5 * one_year;

struct TimestampOutlier {
  enum class Kind : std::uint8_t { submit, run, wait };

  Kind kind = Kind::submit;
  JobId job;              // The job with the most extreme outlier of this kind.
  std::string finding;    // A sentence that describes the outlier.
  std::string remedy;     // A sentence of advice. If it ends in a setting, it has no full stop.
  IdRange<JobId> others;  // The largest group of jobs with no gap of `outlying_length` between submits.
};

// Returns at most one outlier of each kind.
std::vector<TimestampOutlier> find_timestamp_outliers(const Workload& workload, const TimeZone& zone);

}  // namespace joulesim
