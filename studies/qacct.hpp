// Usage summed as Grid Engine's qacct does, from traces or a results file.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "text/calendar.hpp"
#include "workloads/sge/record.hpp"

namespace joulesim {

// In the order of qacct's columns.
enum class UsageKey : std::uint8_t { host, queue, group, owner, project, department, pe, slots };
inline constexpr std::array<std::string_view, 8> usage_key_names{"host",    "queue",      "group", "owner",
                                                                 "project", "department", "pe",    "slots"};

struct UsageQuery {
  std::vector<std::string> inputs;
  std::vector<std::string> overrides;
  std::map<UsageKey, std::optional<std::string>> keys;  // The keys to group by. A value also filters on that key.
  std::optional<std::string> job;                       // A job number, or a glob of job names.
  std::optional<std::string> begin, end, days;          // qacct's -b, -e and -d, which filter on start time.
};

struct UsageTotals {
  // The units are seconds, except for memory (GB seconds), io (GB) and kwh.
  static constexpr std::array<std::string_view, 8> names{"wallclock", "utime", "stime", "cpu",
                                                         "memory",    "io",    "iow",   "kwh"};
  using Amounts = std::array<double, names.size()>;

  std::map<std::pair<std::vector<std::string>, std::int64_t>, Amounts>
      rows;  // Indexed by the values of the text keys, and the number of slots.
  bool has_energy = false;
  std::vector<std::string> warnings;
};

// Receives each matching record with its energy in kWh, or NaN. Jobs from other formats are converted to such records.
using UsageListener = std::function<void(const sge::Record&, double, const TimeZone&)>;

UsageTotals sum_usage(const UsageQuery& query, const UsageListener& listener);

}  // namespace joulesim
