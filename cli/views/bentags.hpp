// Energy tags in the layout of LSF's bentags.
#pragma once

#include <cstdint>
#include <span>

#include "models/energy/tag.hpp"

namespace joulesim::cli {

enum class TagOrder : std::uint8_t { cpu_frequency, time, energy };  // Always descending.

void print_tags(std::span<const EnergyTag> tags, TagOrder order);
void print_tags_as_json(std::span<const EnergyTag> tags, TagOrder order);

}  // namespace joulesim::cli
