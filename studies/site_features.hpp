// Plugs in what closes hosts or takes them away, and the rules of single hosts.
#pragma once

#include "results/result.hpp"
#include "sim/simulation.hpp"

namespace joulesim {

void plug_in_site(Result& result, Simulation& simulation);

}  // namespace joulesim
