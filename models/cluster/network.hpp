// The switches that hosts hang on, and the links between those.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/ids.hpp"
#include "models/units.hpp"

namespace joulesim {

using SwitchId = Id<struct SwitchTag>;

struct Switch {
  std::optional<SwitchId> parent;  // None for the root.
  Bandwidth uplink;                // Each way.
  std::vector<HostRange> hosts;    // Those that hang on it directly.
};

struct Network {
  enum class Shape : std::uint8_t { tree, fat_tree, dragonfly, torus };

  Shape shape = Shape::tree;
  // Parents come after their children. In SimGrid's shapes, the first are its leaves, and the rest only say which of
  // those are close to each other.
  IdVector<SwitchId, Switch> switches;
  IdVector<HostId, SwitchId> switch_of;

  // For SimGrid's shapes: its `topo_parameters`, as the lists between semicolons, and the bandwidth of a link.
  std::vector<std::vector<std::uint32_t>> parameters;
  Bandwidth link;
};

}  // namespace joulesim
