// Ready-made host models from published measurements, each figure marked measured or assumed.
#pragma once

#include <span>
#include <string_view>

#include "models/cluster/cluster.hpp"

namespace joulesim {

struct Preset {
  Pool host;  // Named after the preset.
  std::string_view hardware;
  std::string_view source;
  std::string_view measured;
  std::string_view assumed;
  bool all_watts_measured = false;
};

std::span<const Preset> presets();
// `name` must be the name of one of presets().
const Preset& preset_named(std::string_view name);

// Returns `host` with another number of cores, and with its power and transition energies scaled in proportion.
Pool with_cores(Pool host, std::int32_t cores);

}  // namespace joulesim
