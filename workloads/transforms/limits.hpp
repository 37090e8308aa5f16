// Gives every job a limit, and settles what happens to those that ran past theirs.
#pragma once

#include <cstdint>
#include <optional>

#include "models/job.hpp"
#include "models/notes.hpp"

namespace joulesim {

enum class Overrun : std::uint8_t { extend, kill };

struct LimitRules {
  std::optional<Duration> default_limit;  // None: the longest run time in the job's queue.
  Overrun overrun = Overrun::extend;
};

void give_default_limits(Workload& workload, const LimitRules& rules);
// After give_default_limits(). Also notes how many limits are not the jobs' own.
void settle_overruns(Workload& workload, const LimitRules& rules, Notes& notes);

}  // namespace joulesim
