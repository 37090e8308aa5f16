// The network: the switches that hosts are attached to, and the links between switches.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/ids.hpp"
#include "base/units.hpp"

namespace joulesim {

using SwitchId = Id<struct SwitchTag>;

struct Switch {
  std::optional<SwitchId> parent;  // None for the root.
  Bandwidth uplink;                // In each direction.
  std::vector<HostRange> hosts;    // The hosts that are attached directly to this switch.
};

struct Network {
  enum class Shape : std::uint8_t { tree, fat_tree, dragonfly, torus };

  Shape shape = Shape::tree;
  // Parents come after their children. In SimGrid's shapes (all but `tree`), the first switches are SimGrid's leaves,
  // and the remaining switches only group the leaves that are close to each other.
  IdVector<SwitchId, Switch> switches;
  IdVector<HostId, SwitchId> switch_of;

  // For SimGrid's shapes: `topo_parameters`, split at semicolons into lists, and the bandwidth of one link.
  std::vector<std::vector<std::uint32_t>> parameters;
  Bandwidth link;
};

}  // namespace joulesim
