#include "models/cluster/sleep_states.hpp"

#include <fmt/core.h>

#include "text/error.hpp"

namespace joulesim {

const SleepState* find_sleep_state(const Pool& pool, std::string_view name) {
  const std::vector<SleepState>& states = pool.sleep_states;
  const auto found = name.empty() ? std::ranges::min_element(states, {}, &SleepState::power)
                                  : std::ranges::find(states, name, &SleepState::name);
  if (found == states.end()) return nullptr;
  if ((found->down == Duration{} && found->down_energy > Joules{}) ||
      (found->up == Duration{} && found->up_energy > Joules{})) {
    throw InputError(
        "", fmt::format("hosts.{}.states.{} has joules for a transition that takes no time", pool.name, found->name),
        "Give it both down and up.");
  }
  return &*found;
}

std::optional<Duration> break_even_time(const Pool& pool, const SleepState& state) {
  const Watts saved = pool.base_power() - state.power;
  const Duration switching = state.down + state.up;
  const Joules extra = state.down_energy + state.up_energy - state.power * switching;
  if (saved <= Watts{} || extra.value / saved.value > to_seconds(longest_duration)) return std::nullopt;
  return std::max(switching, from_seconds(std::max(0.0, extra.value / saved.value)));
}

}  // namespace joulesim
