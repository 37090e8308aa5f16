// Derives the internal layout and the bindable devices of a pool's hosts.
#pragma once

#include "models/cluster/cluster.hpp"

namespace joulesim {

// Returns the pool's layout, or an even one. GPUs that the layout does not place are spread evenly over NUMA nodes.
HostLayout layout_of(const Pool& pool);

// Returns the cores, memory and GPUs that are free on an empty host.
BoundDevices devices_of(const Pool& pool, const HostLayout& layout);

}  // namespace joulesim
