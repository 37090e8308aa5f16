// The [network] table of a scenario.
#pragma once

#include "models/cluster/cluster.hpp"
#include "models/text/setting.hpp"

namespace joulesim {

// It checks all that SimGrid would abort on.
Network read_network(const Setting& table, const Cluster& cluster);

}  // namespace joulesim
