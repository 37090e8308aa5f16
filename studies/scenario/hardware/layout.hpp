// The keys of a pool that say what is inside its hosts: sockets, NUMA nodes, threads, memory and DVFS domains.
#pragma once

#include "models/cluster/cluster.hpp"
#include "models/notes.hpp"
#include "models/text/setting.hpp"
#include "workloads/hosts/hwloc_xml.hpp"

namespace joulesim {

// `pool` has its cores. `file` is that of `topology`, or null.
void read_layout(const Setting& table, const HwlocFile* file, Pool& pool, Notes& notes);

}  // namespace joulesim
