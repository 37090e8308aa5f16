// Gives every job a walltime limit, and handles the jobs whose recorded run time exceeds their limit.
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
// Call it after give_default_limits(). Raises limits under Overrun::extend, and notes those assumed or raised.
void settle_overruns(Workload& workload, const LimitRules& rules, Notes& notes);

}  // namespace joulesim
