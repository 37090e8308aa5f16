// Settles what a trace leaves open about the shapes of its jobs, once the hosts are known.
#pragma once

#include "models/cluster/cluster.hpp"
#include "models/job.hpp"
#include "models/notes.hpp"

namespace joulesim {

// - A job that asks for whole hosts gets its number of cores.
// - A Slurm job keeps equal parts only if the hosts that it ran on could have held those. Otherwise it gets the
//   nearest shape, memory and GPUs that they could have held.
// - With `guesses_gpus_per_slot`, GPU requests are for each host if some job would not fit with them for each slot.
void fit_requests_to_hosts(Workload& workload, const Cluster& cluster, bool guesses_gpus_per_slot, Notes& notes);

}  // namespace joulesim
