#include "models/binding/core_pattern.hpp"

#include <algorithm>

namespace joulesim {
namespace {

// Beyond the host's last core if there is none.
std::int64_t core_at(CorePattern::Place place, const Topology& topology) {
  for (const HostCell& cell : topology.cells()) {
    if (cell.socket != static_cast<std::size_t>(place.socket)) continue;
    if (place.core < cell.cores.count) return cell.cores.first + place.core;
    place.core -= cell.cores.count;
  }
  return topology.cores();
}

}  // namespace

std::optional<CoreSet> follow(const CorePattern& pattern, const Topology& topology, const CoreSet& free,
                              std::int32_t count) {
  const auto from = [&](std::int64_t first) -> std::optional<CoreSet> {
    CoreSet cores(topology.cores());
    for (std::int32_t nth = 0; nth < std::min(pattern.amount, count); ++nth) {
      const std::int64_t core = pattern.step == 0 ? core_at(pattern.places[static_cast<std::size_t>(nth)], topology)
                                                  : first + std::int64_t{nth} * pattern.step;
      if (core >= topology.cores() || !free.has(static_cast<std::int32_t>(core))) return std::nullopt;
      cores.add({static_cast<std::int32_t>(core), 1});
    }
    cores.add_lowest(free, {0, topology.cores()}, count - cores.count());
    return cores;
  };
  if (!pattern.places.empty()) return from(core_at(pattern.places.front(), topology));
  for (const std::int32_t first : free.members()) {
    if (auto cores = from(first)) return cores;
  }
  return std::nullopt;
}

}  // namespace joulesim
