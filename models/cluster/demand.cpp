#include "models/cluster/demand.hpp"

#include <vector>

#include "models/binding/binder.hpp"

namespace joulesim {

Demand::Demand(const Request& request)
    : cores(request.cores),
      gpus(request.gpus),
      gpus_per_core(request.gpus_per_core),
      exclusive(request.exclusive),
      whole_hosts(request.whole_hosts && request.exclusive),
      memory_per_core(request.memory_per_core),
      memory_per_host(request.memory_per_host) {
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

Demand::Demand(const Request& request, const Cluster& hardware) : Demand(request) {
  cluster = &hardware;
  allowed = hardware.host_set(request.host_set);
  one_speed_until = request.one_speed_until;
  round_robin = request.round_robin && !has_shape();
  if (!hardware.counts_gpus()) gpus = 0;
  if (!hardware.counts_memory()) memory_per_core = memory_per_host = Bytes{};
  all_memory = request.all_memory && hardware.counts_memory();
  if (all_memory) {
    const auto memory_of = [](const Pool& pool) { return pool.memory.value_or(largest_size); };
    memory_per_core = {};
    memory_per_host = memory_of(*std::ranges::min_element(hardware.pools(), {}, memory_of));
  }
  if (large.cores == 1 && cores == 1) large = {};  // One core has no shape.
  if (request.affinity_request == nullptr || !hardware.binds_jobs()) return;
  const AffinityRequest& affinity_request = *request.affinity_request;
  if (affinity_request.affinity) affinity = &*affinity_request.affinity;
  if (affinity_request.pattern && !affinity_request.affinity) pattern = &*affinity_request.pattern;
  if (affinity_request.gpu && gpus > 0) gpu = &*affinity_request.gpu;
}

std::int64_t Demand::cores_for_a_slot(PoolId pool) const {
  return affinity != nullptr ? cores_of_a_task(*affinity, cluster->topology(pool)) : 1;
}

Supply Demand::supply_if_empty() const {
  Supply all;
  for (const PoolId pool : cluster->pools().ids()) all = all + supply(cluster->capacity(pool), pool) * hosts_in(pool);
  return all;
}

bool Demand::fits_empty_among(const std::function<bool(HostId)>& counts) const {
  Supply all;
  for (const PoolId pool : cluster->pools().ids()) {
    const Supply each = supply(cluster->capacity(pool), pool);
    for (const HostId host : cluster->hosts(pool)) {
      if (!may_use(host) || !counts(host)) continue;
      all = all + each;
      if (met_by(all)) return true;
    }
  }
  return false;
}

std::int32_t Demand::room_in_devices(const HostResources& free, PoolId pool, std::int32_t limit) const {
  const auto most = static_cast<std::int32_t>(std::min<std::int64_t>(limit, free.cores / cores_for_a_slot(pool)));
  return most == 0 ? 0 : Binder(*this, pool, *free.devices()).room(most);
}

// If the share does not fit, the chunk keeps its counts and gets no devices, which is enough for an estimate.
void Demand::bind(AllocationChunk& chunk, const BoundDevices& free) const {
  auto devices = Binder(*this, chunk.pool, free).bind(chunk.cores, chunk.held.memory);
  if (!devices) return;
  const auto whole = static_cast<std::int32_t>(whole_gpus() > 0 ? gpus_for(chunk.cores) : 0);
  const Resources counts{devices->cores.count(), whole, chunk.held.memory};
  chunk.cores = devices->computing.count();
  chunk.held = HostResources(counts, std::move(*devices));
}

std::int32_t Demand::fewest_hosts(const HostSet* among) const {
  if (has_shape()) return hosts_of_shape();
  std::vector<Share> shares;
  for (const PoolId pool : cluster->pools().ids()) {
    const std::int32_t usable = among != nullptr ? std::min(hosts_in(pool), among->count[pool]) : hosts_in(pool);
    if (can_run_in(pool)) shares.push_back({usable, largest_share(pool)});
  }
  std::ranges::sort(shares, std::greater{}, &Share::cores);
  std::int32_t hosts = 0;
  std::int32_t left = cores;
  for (const Share& share : shares) {
    const std::int32_t needed = (left + share.cores - 1) / share.cores;
    if (needed <= share.hosts) return hosts + needed;
    hosts += share.hosts;
    left -= share.hosts * share.cores;
  }
  return hosts;
}

}  // namespace joulesim
