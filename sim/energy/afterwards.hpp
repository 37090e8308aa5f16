// What the cluster draws once its last job has ended, so that runs of different lengths can be compared.
#pragma once

#include <span>

#include "models/cluster/cluster.hpp"
#include "models/energy/energy_records.hpp"
#include "models/records.hpp"

namespace joulesim {

// How long the empty cluster is simulated.
inline constexpr Duration rest_followed = std::chrono::days{7};

// Fills in `afterwards`, and drops the changes of hosts that come after the last end. `later` follows those on record.
void note_afterwards(const Cluster& cluster, std::span<const HostStateRecord> later, Records& records);
// Gives those rows the grid's rates, where they vary, as means over spans that grow from a quarter of an hour on, and
// what they add to the demand charge.
void price_afterwards(const Bill& bill, Records& records);

}  // namespace joulesim
