#include "models/cluster/pool_topology.hpp"

#include <numeric>

namespace joulesim {
namespace {

HostLayout even_layout(const Pool& pool) {
  HostLayout layout{.node_memory = std::vector<Bytes>(static_cast<std::size_t>(pool.numa_nodes))};
  for (std::int32_t core = 0; core < pool.cores; ++core) {
    layout.cores.push_back({static_cast<std::size_t>(core / (pool.cores / pool.sockets)),
                            static_cast<std::size_t>(core / (pool.cores / pool.numa_nodes)),
                            pool.threads / pool.cores});
  }
  return layout;
}

// Divides `memory` in proportion to `sizes`, or evenly if all sizes are 0.
std::vector<Bytes> divide(Bytes memory, std::vector<Bytes> sizes) {
  Bytes all = std::accumulate(sizes.begin(), sizes.end(), Bytes{});
  if (all == Bytes{}) {
    sizes.assign(sizes.size(), Bytes{1});
    all = Bytes{std::ssize(sizes)};
  }
  for (Bytes& node : sizes) {
    const long double share = static_cast<long double>(memory.value) * node.value / std::max(all, Bytes{1}).value;
    all -= node;
    node = all == Bytes{} ? memory : Bytes{std::llrint(share)};
    memory -= node;
  }
  return sizes;
}

}  // namespace

HostLayout layout_of(const Pool& pool) {
  HostLayout layout = pool.layout ? *pool.layout : even_layout(pool);
  const auto gpus = static_cast<std::size_t>(pool.gpus.value_or(0));
  if (layout.gpu_nodes.size() == gpus) return layout;
  const std::size_t nodes = layout.node_memory.size();
  layout.gpu_nodes.clear();
  for (std::size_t gpu = 0; gpu < gpus; ++gpu) {
    const std::size_t first = gpu * nodes / gpus;
    auto& near = layout.gpu_nodes.emplace_back(std::max<std::size_t>(1, (gpu + 1) * nodes / gpus - first));
    std::iota(near.begin(), near.end(), first);
  }
  return layout;
}

BoundDevices devices_of(const Pool& pool, const HostLayout& layout) {
  BoundDevices devices{.cores = CoreSet(pool.cores)};
  devices.cores.add({0, pool.rules.max_slots.value_or(pool.cores)});
  if (pool.memory) devices.memory = divide(*pool.memory, layout.node_memory);
  devices.gpus.assign(
      layout.gpu_nodes.size(),
      {.seats = GpuShare::all_seats, .slices = all_mig_slices, .memory = pool.gpu.memory.value_or(Bytes{})});
  return devices;
}

}  // namespace joulesim
