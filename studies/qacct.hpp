// Usage summed as Grid Engine's qacct does, from traces or a results file.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/text/calendar.hpp"
#include "workloads/sge/record.hpp"

namespace joulesim {

// In the order of qacct's columns.
enum class UsageKey : std::uint8_t { host, queue, group, owner, project, department, pe, slots };
inline constexpr std::array<std::string_view, 8> usage_key_names{"host",    "queue",      "group", "owner",
                                                                 "project", "department", "pe",    "slots"};

struct UsageQuery {
  std::vector<std::string> inputs;
  std::vector<std::string> overrides;
  std::map<UsageKey, std::optional<std::string>> keys;  // A row for each value, or only for this one.
  std::optional<std::string> job;                       // A number, or a glob of names.
  std::optional<std::string> begin, end, days;          // Of jobs' starts.
};

struct UsageTotals {
  // Seconds, but for memory in GB seconds, io in GB, and kWh.
  static constexpr std::array<std::string_view, 8> names{"wallclock", "utime", "stime", "cpu",
                                                         "memory",    "io",    "iow",   "kwh"};
  using Amounts = std::array<double, names.size()>;

  std::map<std::pair<std::vector<std::string>, std::int64_t>, Amounts>
      rows;  // By the texts of the keys, and the slots.
  bool has_energy = false;
  std::vector<std::string> warnings;
};

// Hears each record that counts, with its kWh or NaN. A job of another format comes in the form of one.
using UsageListener = std::function<void(const sge::Record&, double, const TimeZone&)>;

UsageTotals sum_usage(const UsageQuery& query, const UsageListener& listener);

}  // namespace joulesim
