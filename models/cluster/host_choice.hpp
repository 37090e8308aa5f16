// A scenario's way to name some of the hosts.
#pragma once

#include <cstdint>

#include "models/cluster/cluster.hpp"
#include "models/text/setting.hpp"

namespace joulesim {

// 1 for each host that an item names. An item is a pool, a group, "all", a list of hosts like "n[01-16]", or a glob for
// them.
IdVector<HostId, std::uint8_t> choose_hosts(const Setting& list, const Cluster& cluster);
// The same, in order.
std::vector<HostId> list_hosts(const Setting& list, const Cluster& cluster);

}  // namespace joulesim
