#include "workloads/transforms/as_recorded.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/format.hpp"

namespace joulesim {

void free_of_constraints(Workload& workload, Notes& notes) {
  for (Request& request : workload.jobs.requests) {
    Request free{.cores = request.cores,
                 .frequency = request.frequency,
                 .energy_tag = request.energy_tag,
                 .energy_policy = request.energy_policy};
    if (request.gpus > 0) {  // They are for each host, so the shape says how many.
      free.hosts = request.hosts;
      free.cores_per_host = request.cores_per_host;
      free.gpus = request.gpus;
      free.gpus_per_core = request.gpus_per_core;
      free.affinity_request = request.affinity_request;
    }
    request = free;
  }
  notes.assume(
      "Jobs start as recorded, on any free cores. Memory, shapes, dependencies, queues, quotas, cycles and backfill "
      "play no part.");
  if (const auto count = std::ranges::count(workload.recorded, never, &Recorded::start); count > 0)
    notes.warn(fmt::format("The record has no start for {}, so the submit stands in.", format_count(count, "job")));
}

}  // namespace joulesim
