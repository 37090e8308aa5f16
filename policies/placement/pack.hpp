// Packing, for every placement policy that wants it within some part of the cluster.
#pragma once

#include "policies/placement/selection.hpp"

namespace joulesim {

// Takes whole free hosts, then the tightest fit, from those hosts. Takes all it can if that is not enough.
void pack(const State& state, HostRange hosts, Selection& selection, Tier tier = Tier::awake);

// For a job that the hosts that are awake cannot hold: as few others as will do, of the first tiers.
void pack_and_wake(const State& state, Selection& selection);

}  // namespace joulesim
