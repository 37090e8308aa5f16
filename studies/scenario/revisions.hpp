// The scenario in a stored file leaves out keys whose defaults have changed since it ran.
#pragma once

#include <cstdint>

#include "models/text/setting.hpp"

namespace joulesim {

// Adds those keys with the values that they had in that revision of the model, where they can change the schedule.
void spell_out_earlier_defaults(std::int64_t revision, Setting& scenario);
// The same for the keys that say how a job table is read.
void spell_out_earlier_notations(std::int64_t revision, Setting& scenario);

}  // namespace joulesim
