// What is inside a host, as a plain description from which a Topology is built.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/units.hpp"

namespace joulesim {

using GpuLinks = std::vector<std::pair<std::size_t, std::size_t>>;

// Cores, sockets, NUMA nodes and GPUs are each numbered from 0 in tree order, like hwloc's logical indexes.
struct HostLayout {
  struct Core {
    std::size_t socket = 0;
    std::size_t node = 0;
    std::int32_t threads = 1;
  };

  std::vector<Core> cores;
  std::vector<Bytes> node_memory;                   // For each NUMA node. Only the ratios count, and all may be 0.
  std::vector<std::vector<std::size_t>> gpu_nodes;  // For each GPU, the NUMA nodes that are near it.
};

}  // namespace joulesim
