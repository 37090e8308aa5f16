// The [[exports]] of a scenario. Local jobs are kept off exported slots by a quota on each host.
#pragma once

#include "models/cluster/cluster.hpp"
#include "models/queues.hpp"
#include "text/calendar.hpp"

namespace joulesim {

// Adds the exports and their quotas to `rules`.
void read_exports(const Setting& list, Cluster& cluster, const TimeZone& zone, Time first_submit, QueueRules& rules);

}  // namespace joulesim
