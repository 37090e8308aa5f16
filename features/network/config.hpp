// The [network] table of a scenario.
#pragma once

#include "models/cluster/cluster.hpp"
#include "text/setting.hpp"

namespace joulesim {

// Throws InputError for any topology that would make SimGrid abort.
Network read_network(const Setting& table, const Cluster& cluster);

}  // namespace joulesim
