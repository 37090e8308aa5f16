// The keys of a pool that stand for LSF's lsb.hosts and resource connector.
#pragma once

#include "models/cluster/cluster.hpp"
#include "models/text/setting.hpp"

namespace joulesim {

// `pool` has its hardware.
void read_pool_rules(const Setting& table, Pool& pool);

// The table's `jobs`, which is "requeue" by default.
Fate read_fate(const Setting& table);
// Not zero.
Duration as_period(const Setting& value);

}  // namespace joulesim
