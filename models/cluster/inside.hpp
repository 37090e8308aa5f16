// From a pool's counts or layout to the topology and the parts of its hosts.
#pragma once

#include "models/cluster/cluster.hpp"

namespace joulesim {

// The pool's own layout or an even one, with GPUs spread evenly over the NUMA nodes unless it places them.
HostLayout layout_of(const Pool& pool);

// All that an empty host has.
Parts parts_of(const Pool& pool, const HostLayout& layout);

}  // namespace joulesim
