// The keys of [workload] that change the jobs once they are read.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/text/calendar.hpp"
#include "workloads/transforms/select.hpp"

namespace joulesim {

struct WhatIfs {
  std::optional<bool> warm_start;
  std::vector<JobSelection> keep;
  std::vector<JobSelection> drop;
  double scale_cores = 1;
  double scale_runtime = 1;
  std::int32_t repeat = 1;
  std::optional<Duration> repeat_every;
  double load = 1;
  double limit_slack = 1;
  std::optional<double> limit_factor;
  std::optional<Duration> max_think;  // None without feedback.
};

std::span<const std::string_view> what_if_keys();
WhatIfs read_what_ifs(const Setting& table);

// All but the warm start and feedback, in the order of the members. Returns how many jobs the filters took out.
std::int64_t apply_what_ifs(const WhatIfs& what_ifs, std::uint64_t seed, const TimeZone& zone, Workload& workload,
                            Notes& notes);

}  // namespace joulesim
