// Choosing among a pool's sleep states.
#pragma once

#include <optional>
#include <string_view>

#include "models/cluster/cluster.hpp"

namespace joulesim {

inline constexpr std::string_view sleep_state_remedy =
    R"(Give a pool a preset, or states.off = { watts = 10, down = "10s", up = "100s" }.)";

// Returns the named state, or the lowest-power state if `name` is empty, or null if there is no such state. Throws
// InputError if one of the state's transitions takes energy but no time.
const SleepState* find_sleep_state(const Pool& pool, std::string_view name);

// The shortest idle period in which sleeping saves energy, or nullopt if sleeping never does. With T = down + up:
//   max(T, (down_energy + up_energy - state.power * T) / (pool.base_power() - state.power))
std::optional<Duration> break_even_time(const Pool& pool, const SleepState& state);

}  // namespace joulesim
