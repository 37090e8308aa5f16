// The packing heuristic, which any placement policy can apply to a range of hosts.
#pragma once

#include "policies/placement/selection.hpp"

namespace joulesim {

// Selects whole free hosts from `hosts`, then the tightest fit for the rest. If that is too little, takes all it can.
void pack(const State& state, HostRange hosts, Selection& selection, WakeClass wake_class = WakeClass::awake);

// Places a job that does not fit on the awake hosts, adding as few other hosts as it can, in order of WakeClass.
void pack_and_wake(const State& state, Selection& selection);

}  // namespace joulesim
