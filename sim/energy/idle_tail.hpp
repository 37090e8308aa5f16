// The idle tail: the cluster's power after its last job, which makes simulations of different lengths comparable.
#pragma once

#include <span>

#include "models/cluster/cluster.hpp"
#include "models/energy/energy_records.hpp"
#include "models/records.hpp"

namespace joulesim {

// How long the empty cluster is simulated.
inline constexpr Duration idle_tail_length = std::chrono::days{7};

// Fills in Records::idle_tail from the recorded and then the `later` host changes. Drops changes after the last end.
void record_idle_tail(const Cluster& cluster, std::span<const HostStateRecord> later, Records& records);
// Adds to the idle tail its demand charges and, where they vary, the grid's price and carbon rates. The rates are means
// over intervals that start at 15 minutes and grow.
void price_idle_tail(const Bill& bill, Records& records);

}  // namespace joulesim
