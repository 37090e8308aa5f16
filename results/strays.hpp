// Finds the jobs whose times lie years from the rest, as when a record has a date in 1970 or 2200.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/job.hpp"
#include "models/text/calendar.hpp"

namespace joulesim {

// No real job runs or waits for so long, and no cluster stands empty for so long.
inline constexpr Duration stray_length = 5 * one_year;

struct Stray {
  enum class Kind : std::uint8_t { submit, run, wait };

  Kind kind = Kind::submit;
  JobId job;              // The worst of its kind.
  std::string finding;    // A sentence.
  std::string remedy;     // Likewise, but a setting at its end has no full stop.
  IdRange<JobId> others;  // The most jobs that were submitted without such a pause.
};

// At most one of each kind.
std::vector<Stray> find_strays(const Workload& workload, const TimeZone& zone);

}  // namespace joulesim
