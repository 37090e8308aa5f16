// The [workload] table of a scenario.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/text/setting.hpp"
#include "studies/scenario/what_ifs.hpp"
#include "workloads/trace.hpp"
#include "workloads/transforms/limits.hpp"
#include "workloads/transforms/order.hpp"

namespace joulesim {

struct WorkloadPlan {
  std::vector<TraceSource> sources;
  LimitRules limits;
  // Left as written, since the trace may yet name the time zone and the first submit.
  std::optional<Setting> from;
  std::optional<Setting> to;
  WhatIfs what_ifs;
  Duration shake{};
  std::optional<Shake> of_replica;  // After its own.
};

// Fills in the defaults in `table`, and replaces `trace` by the files that it names. Paths are relative to `folder`.
WorkloadPlan read_workload_plan(Setting& table, const std::string& folder);

// True for a key of [workload] that changes how the traces are read.
bool is_reading_key(std::string_view key);

// The most by which a shake moves a job: at least a second.
Duration as_shake(const Setting& value);

// ISO 8601, Unix seconds, or "+DURATION" after `first_submit`.
Time as_time(const Setting& value, const TimeZone& zone, Time first_submit);

}  // namespace joulesim
