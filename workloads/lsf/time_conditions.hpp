// LSF's time-based configuration: lines between `#if time(8:00-18:00)`, `#elif`, `#else` and `#endif`.
#pragma once

#include <bitset>
#include <memory>
#include <string>
#include <vector>

#include "workloads/site/site_file.hpp"

namespace joulesim::lsf {

using WeekMinutes = std::bitset<std::size_t{7} * 24 * 60>;  // From Sunday 00:00.

struct TimedLine {
  SiteLine line;
  std::shared_ptr<const WeekMinutes> when;  // Null for always.
};

// The statements of a file, each with the times at which it applies. Throws InputError for a malformed condition.
std::vector<TimedLine> timed_statements(const SiteText& text);

// From and to windows such as "19:00-8:00 5:19:00-1:8:00". The first throws InputError. The second is empty for always.
WeekMinutes minutes_of(std::string_view windows, const SiteLine& from);
std::string windows_of(const WeekMinutes& minutes);

}  // namespace joulesim::lsf
