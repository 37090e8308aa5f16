// Finds the queues that admit each job.
#pragma once

#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/queues.hpp"

namespace joulesim {

// Gives each job its route, hosts and queue priority, and as its own queue the first that admits it. One without a
// limit of its own may get that of a queue, so this comes after default limits and before overruns are settled.
IdVector<RouteId, Route> route_jobs(JobList& jobs, std::vector<Queue> queues, Cluster& cluster, Notes& notes);

}  // namespace joulesim
