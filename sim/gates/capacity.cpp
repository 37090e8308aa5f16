#include "sim/gates/capacity.hpp"

#include <utility>

#include "models/cluster/demand.hpp"

namespace joulesim {
namespace {

// Drops one wish after another, to find the one that is too much.
std::string_view obstacle(Demand demand, const Cluster& cluster) {
  if (demand.fits_empty(cluster)) return {};
  if (demand.cores > cluster.cores()) return "needs more cores than the cluster has";
  const HostSet* allowed = std::exchange(demand.allowed, nullptr);
  if (allowed != nullptr && demand.fits_empty(cluster)) return "needs more than the hosts of its queue have";
  demand.memory_per_core = demand.memory_per_host = Bytes{};
  if (demand.fits_empty(cluster)) return "needs more memory than its hosts could have";
  demand.gpus = 0;
  if (demand.fits_empty(cluster)) return "needs more GPUs than its hosts could have";
  return "needs more hosts, or more cores on one host, than there are";
}

}  // namespace

CapacityGate::CapacityGate(const State& state) : state_(state) {
  for (const Request& request : state.jobs.requests) {
    obstacles_.add(obstacle(Demand(request, state.cluster), state.cluster));
  }
}

}  // namespace joulesim
