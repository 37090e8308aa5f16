// Guesses the cluster that a trace was recorded on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "workloads/trace.hpp"

namespace joulesim {

struct InferredPool {
  std::int32_t count = 0;
  std::int32_t cores = 0;
  std::vector<std::string> names;  // Empty for hosts that no record names.
};

struct InferredHosts {
  std::vector<InferredPool> pools;
  std::string basis;  // Where the guess comes from, as in "from the SWF header".
};

// The largest number of cores in use at once, according to the recorded start and run times.
// A job that asks for whole hosts counts `host_size` cores for each.
std::int64_t peak_use(const Workload& workload, std::int64_t host_size = 1);

// Uses the sizes in an SWF header if there is one. Otherwise each recorded host gets as many cores as its own peak use,
// and hosts are added until the cluster can hold the trace's peak use and each of its jobs.
InferredHosts infer_hosts(const Trace& trace);

}  // namespace joulesim
