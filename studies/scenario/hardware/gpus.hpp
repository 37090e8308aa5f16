// The keys of a pool that describe its GPUs.
#pragma once

#include "models/cluster/cluster.hpp"
#include "models/notes.hpp"
#include "models/text/setting.hpp"
#include "workloads/hosts/hwloc_xml.hpp"

namespace joulesim {

// `pool` has what its preset gives. `file` is that of `topology`, or null.
void read_gpus(const Setting& table, const HwlocFile* file, Pool& pool, Notes& notes);

}  // namespace joulesim
