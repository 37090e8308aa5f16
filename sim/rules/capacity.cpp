#include "sim/rules/capacity.hpp"

#include <utility>

#include "models/cluster/demand.hpp"

namespace joulesim {
namespace {

// Names the GPU option that cannot be met. Empty if the GPU options are not why the job does not fit.
std::string_view gpu_obstacle(Demand demand) {
  GpuRequest gpu_request = *demand.gpu;
  demand.gpu = &gpu_request;
  gpu_request.near_cores = false;
  if (demand.fits_empty()) return "needs more cores near its GPUs than a host has (aff=yes)";
  gpu_request.linked = false;
  if (demand.fits_empty()) return "needs GPUs that NVLinks join, which no host has (glink=yes)";
  gpu_request.memory = {};
  if (demand.fits_empty()) return "needs more GPU memory than its GPUs could have (gmem)";
  gpu_request.model.clear();
  gpu_request.model_memory = {};
  if (demand.fits_empty()) return "needs more GPUs of its model than there are (gmodel)";
  if (gpu_request.mig == 0) return {};
  demand.gpus = 0;
  return demand.fits_empty() ? "needs more MIG instances of its size than its hosts could have (mig)" : "";
}

// Drops one requirement after another, to find the one that cannot be met. Empty if the job fits.
std::string_view obstacle(const Request& request, const Cluster& cluster) {
  Demand demand(request, cluster);
  if (demand.fits_empty()) return {};
  if (demand.cores > cluster.cores()) return "needs more cores than the cluster has";
  const HostSet* allowed = std::exchange(demand.allowed, nullptr);
  if (allowed != nullptr && demand.fits_empty()) {
    return request.constraint == Name{} ? "needs more than the hosts of its queue have"
                                        : "needs more than the hosts that meet its queue and its constraint have";
  }
  Affinity affinity = demand.affinity != nullptr ? *demand.affinity : Affinity{};
  if (demand.affinity != nullptr) demand.affinity = &affinity;
  affinity.membind = MemoryBinding::none;
  if (demand.fits_empty()) return "needs more memory than the NUMA nodes of its cores have (membind=localonly)";
  demand.memory_per_core = demand.memory_per_host = Bytes{};
  if (demand.fits_empty()) return "needs more memory than its hosts could have";
  if (const std::string_view reason = demand.gpu != nullptr ? gpu_obstacle(demand) : ""; !reason.empty()) return reason;
  demand.gpus = 0;
  if (demand.fits_empty()) return "needs more GPUs than its hosts could have";
  demand.affinity = nullptr;
  if (demand.fits_empty()) return "needs more cores, sockets or NUMA nodes for its affinity than its hosts could have";
  if (cluster.limits_users()) return "needs more hosts, or more slots on one host, than there are within JL/U";
  return "needs more hosts, or more cores on one host, than there are";
}

}  // namespace

CapacityGate::CapacityGate(const State& state) : state_(state) {
  for (const Request& request : state.jobs.requests) {
    obstacles_.add(obstacle(request, state.cluster));
  }
}

}  // namespace joulesim
