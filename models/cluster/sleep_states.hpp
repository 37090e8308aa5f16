// Choosing among a pool's sleep states.
#pragma once

#include <optional>
#include <string_view>

#include "models/cluster/cluster.hpp"

namespace joulesim {

inline constexpr std::string_view sleep_state_remedy =
    R"(Give a pool a preset, or states.off = { watts = 10, down = "10s", up = "100s" }.)";

// Without a name, the one that draws least. Null if there is none. Throws InputError for one that cannot be simulated.
const SleepState* find_sleep_state(const Pool& pool, std::string_view name);

// The shortest gap that costs less asleep, with both transitions, than idle. Nothing if none does.
std::optional<Duration> break_even_time(const Pool& pool, const SleepState& state);

}  // namespace joulesim
