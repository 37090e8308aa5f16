// The [workload] table of a scenario.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/text/setting.hpp"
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
  Duration shake{};
  std::optional<Shake> of_replica;  // After its own.
};

// Fills in the defaults in `table`, and replaces `trace` by the files that it names. Paths are relative to `folder`.
WorkloadPlan read_workload_plan(Setting& table, const std::string& folder);

// The most by which a shake moves a job: at least a second.
Duration as_shake(const Setting& value);

// ISO 8601, Unix seconds, or "+DURATION" after `first_submit`.
Time as_time(const Setting& value, const TimeZone& zone, Time first_submit);

}  // namespace joulesim
