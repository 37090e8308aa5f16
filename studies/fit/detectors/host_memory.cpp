// A host has at least the memory that its jobs asked for at one time. Its cores are inferred likewise, by `init`.
#include <fmt/format.h>

#include <algorithm>

#include "studies/fit/detectors/detectors.hpp"
#include "text/format.hpp"
#include "workloads/peak.hpp"

namespace joulesim::fitting {

Proposals propose_host_memory(const Site& site) {
  constexpr double skew = 3;  // In seconds, between the clocks of hosts.
  const SiteRecord& record = site.record;
  if (!record.names_hosts) return {};
  IdVector<HostId, Peak> peaks(record.cluster.hosts().size());
  for (const RecordedJob& job : record.jobs) {
    const Request& request = record.workload.jobs.request(job.id);
    for (const auto& [host, slots] : job.hosts) {
      const double bytes = static_cast<double>(request.memory_per_host.value) +
                           static_cast<double>(request.memory_per_core.value) * slots;
      peaks[host].add(Time{from_seconds(job.start)}, Time{from_seconds(std::max(job.start, job.end - skew))},
                      static_cast<std::int64_t>(std::min(bytes, 1e15)));
    }
  }
  Proposal proposal{"host memory", {}, "the most that jobs asked for on one host at a time", 0.005};
  for (const PoolId pool : record.cluster.pools().ids()) {
    const Draft::Table table{"hosts", record.cluster.pool(pool).name};
    Bytes most;
    for (const HostId host : record.cluster.hosts(pool)) most = std::max(most, Bytes{peaks[host].most()});
    if (most > Bytes{} && !record.cluster.pool(pool).memory && site.is_open(table, "memory"))
      proposal.set(table, "memory", size_setting(most));
  }
  proposal.rule = "the memory of " + format_count(std::ssize(proposal.entries), "pool");
  return proposal.entries.empty() ? Proposals{} : Proposals{proposal};
}

}  // namespace joulesim::fitting
