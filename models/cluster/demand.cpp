#include "models/cluster/demand.hpp"

namespace joulesim {

Demand::Demand(const Request& request)
    : cores(request.cores),
      gpus(request.gpus),
      memory_per_core(request.memory_per_core),
      memory_per_host(request.memory_per_host),
      exclusive(request.exclusive) {
  if (request.hosts > 0) {
    const std::int32_t hosts = std::min(request.hosts, cores);
    const std::int32_t each = cores / hosts;
    const std::int32_t with_one_more = cores % hosts;
    large = with_one_more == 0 ? Share{hosts, each} : Share{with_one_more, each + 1};
    if (with_one_more > 0) small = {hosts - with_one_more, each};
  } else if (request.cores_per_host > 0) {
    const std::int32_t each = std::min(request.cores_per_host, cores);
    large = {cores / each, each};
    if (cores % each > 0) small = {1, cores % each};
  }
}

Demand::Demand(const Request& request, const Cluster& cluster) : Demand(request) {
  allowed = cluster.host_set(request.host_set);
  if (!cluster.counts_gpus()) gpus = 0;
  if (!cluster.counts_memory()) memory_per_core = memory_per_host = Bytes{};
  if (large.cores == 1 && cores == 1) large = {};  // One core has no shape.
}

bool Demand::fits_empty(const Cluster& cluster) const {
  Supply all;
  for (const PoolId pool : cluster.pools().ids()) {
    all = all + supply(cluster.capacity(pool), cluster.capacity(pool)) * hosts_in(pool, cluster);
  }
  return met_by(all);
}

bool any_job_needs_hosts(const JobList& jobs, const Cluster& cluster) {
  return !std::ranges::all_of(jobs.requests,
                              [&](const Request& request) { return Demand(request, cluster).only_cores(); });
}

}  // namespace joulesim
