// Keeps old results files replayable. Their stored scenarios omit keys whose defaults have changed since.
#pragma once

#include <cstdint>

#include "text/setting.hpp"

namespace joulesim {

// Adds the omitted keys that can affect the schedule, with the defaults that they had in model revision `revision`.
void spell_out_earlier_defaults(std::int64_t revision, Setting& scenario);
// The same for the keys that say how a job table is read.
void spell_out_earlier_notations(std::int64_t revision, Setting& scenario);

}  // namespace joulesim
