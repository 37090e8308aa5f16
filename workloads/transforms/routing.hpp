// Finds the queues that admit each job.
#pragma once

#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/queues.hpp"

namespace joulesim {

// Sets each job's route, allowed hosts and queue priority, and moves the job to the first queue that admits it. A job
// that gave no limit may get a queue's, so call this after give_default_limits() and before settle_overruns().
void route_jobs(JobList& jobs, std::vector<Queue> queues, Cluster& cluster, Notes& notes);

}  // namespace joulesim
