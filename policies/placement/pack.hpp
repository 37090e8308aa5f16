// Packing, for every placement policy that wants it within some part of the cluster.
#pragma once

#include "policies/placement/selection.hpp"

namespace joulesim {

// Takes whole free hosts, then the tightest fit, from those hosts. Takes all it can if that is not enough.
void pack(const State& state, HostRange hosts, Selection& selection);

}  // namespace joulesim
