// Power and energy, as a pool's keys give them.
#pragma once

#include "models/text/setting.hpp"

namespace joulesim {

inline Watts as_watts(const Setting& value) { return Watts{value.as_number(0, 1e9)}; }
inline Joules as_joules(const Setting& value) { return Joules{value.as_number(0, 1e12)}; }

}  // namespace joulesim
