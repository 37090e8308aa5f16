// Resolves the host selections in a scenario.
#pragma once

#include <cstdint>

#include "models/cluster/cluster.hpp"
#include "text/setting.hpp"

namespace joulesim {

// Returns 1 for each host that an item of `list` names. An item is a pool, a group, "all", a host list like "n[01-16]",
// or a glob for host names. Throws InputError for an item that matches nothing or lists an unknown host.
IdVector<HostId, std::uint8_t> choose_hosts(const Setting& list, const Cluster& cluster);
// Like choose_hosts(), but returns the ids of the hosts in ascending order.
std::vector<HostId> list_hosts(const Setting& list, const Cluster& cluster);

}  // namespace joulesim
