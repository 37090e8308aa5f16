#include "workloads/transforms/shapes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "models/cluster/demand.hpp"
#include "text/format.hpp"
#include "workloads/recorded_hosts.hpp"

namespace joulesim {
namespace {

void size_whole_hosts(JobList& jobs, const Cluster& cluster) {
  std::int64_t smallest = most_cores_in_a_host;
  for (const PoolId pool : cluster.pools().ids()) {
    const std::int32_t cores = cluster.capacity(pool).cores;
    if (cluster.pool(pool).count > 0 && cores > 0) smallest = std::min<std::int64_t>(smallest, cores);
  }
  for (Request& request : jobs.requests) {
    if (!request.whole_hosts) continue;
    request.memory_per_host = request.memory_per_host + std::exchange(request.memory_per_core, {});
    request.cores = static_cast<std::int32_t>(std::min<std::int64_t>(request.hosts * smallest, most_cores_in_a_job));
  }
}

// LSF's requests for each task are no guess, and come with GPU options.
bool has_guessed_gpus(const Request& request) {
  return request.gpus_per_core && (request.affinity_request == nullptr || !request.affinity_request->gpu);
}

bool gpus_fit_for_each_slot(const JobList& jobs, const Cluster& cluster) {
  return std::ranges::none_of(jobs.requests, [&](const Request& request) {
    if (!has_guessed_gpus(request)) return false;
    Demand demand(request, cluster);
    if (demand.fits_empty()) return false;
    demand.gpus_per_core = false;
    return demand.fits_empty();
  });
}

void settle_gpus(JobList& jobs, const Cluster& cluster, Notes& notes) {
  const bool per_slot = gpus_fit_for_each_slot(jobs, cluster);
  for (Request& request : jobs.requests) {
    if (has_guessed_gpus(request)) request.gpus_per_core = per_slot;
  }
  if (!cluster.counts_gpus()) return;
  notes.assume(
      per_slot ? "Grid Engine GPU requests are for each slot (workload.gpus_per)."
               : "Grid Engine GPU requests are for each host, since some would not fit otherwise (workload.gpus_per).");
}

// The ways to read a request, closest first. Newer versions of Slurm record only the total of its memory.
std::array<Request, 4> readings_of(const Request& request) {
  Request other_memory = request;
  other_memory.memory_per_core = request.memory_per_host * request.hosts / request.cores;
  other_memory.memory_per_host = request.memory_per_core * request.cores / request.hosts;
  std::array readings{request, other_memory, request, other_memory};
  readings[2].hosts = readings[3].hosts = 0;
  return readings;
}

class UnevenJobs {
 public:
  UnevenJobs(Workload& workload, const Cluster& cluster)
      : jobs_(workload.jobs), cluster_(cluster), recorded_(workload, cluster) {}

  RequestId request_for(JobId job) {
    const std::vector<InitialState::HostShare> hosts =
        cluster_.pools().size() > 1 ? recorded_.of(job) : std::vector<InitialState::HostShare>{};
    const auto fits = [&](const Request& request) {
      const Demand demand(request, cluster_);
      Supply supply = hosts.empty() ? demand.supply_if_empty() : Supply{};
      for (const auto& [host, slots] : hosts)
        supply = supply + demand.supply(cluster_.capacity(cluster_.pool_of(host)), cluster_.pool_of(host));
      return demand.met_by(supply);
    };
    const RequestId own = jobs_[job].request;
    if (fits(jobs_.requests[own])) return own;
    const std::array readings = readings_of(jobs_.requests[own]);
    const auto* reading = std::ranges::find_if(readings, fits);
    if (reading == readings.end()) return own;
    const auto [known, is_new] = changed_.try_emplace({own, reading - readings.begin()});
    if (is_new) known->second = jobs_.requests.add(*reading);
    return known->second;
  }

 private:
  JobList& jobs_;
  const Cluster& cluster_;
  RecordedHostIds recorded_;
  std::map<std::pair<RequestId, std::ptrdiff_t>, RequestId> changed_;
};

void free_uneven_jobs(Workload& workload, const Cluster& cluster, Notes& notes) {
  JobList& jobs = workload.jobs;
  if (std::ranges::none_of(jobs.requests, &Request::may_be_uneven)) return;
  UnevenJobs uneven(workload, cluster);
  std::int64_t freed = 0;
  for (const JobId job : jobs.all.ids()) {
    if (!jobs.request(job).may_be_uneven || jobs.request(job).hosts < 2) continue;
    jobs.all[job].request = uneven.request_for(job);
    freed += jobs.request(job).hosts == 0 ? 1 : 0;
  }
  if (freed > 0)
    notes.assume(fmt::format("Shapes: any split for {} whose hosts could not have held equal parts.",
                             format_count(freed, "job")));
}

}  // namespace

void fit_requests_to_hosts(Workload& workload, const Cluster& cluster, bool guesses_gpus_per_slot, Notes& notes) {
  size_whole_hosts(workload.jobs, cluster);
  if (guesses_gpus_per_slot) settle_gpus(workload.jobs, cluster, notes);
  free_uneven_jobs(workload, cluster, notes);
}

}  // namespace joulesim
