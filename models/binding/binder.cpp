#include "models/binding/binder.hpp"

#include <algorithm>
#include <map>

#include "models/binding/affinity_request.hpp"

namespace joulesim {
namespace {

// Returns the core's number in the host, or topology.cores() if there is no such core.
std::int64_t core_at(CorePattern::Place place, const Topology& topology) {
  for (const HostCell& cell : topology.cells()) {
    if (cell.socket != static_cast<std::size_t>(place.socket)) continue;
    if (place.core < cell.cores.count) return cell.cores.first + place.core;
    place.core -= cell.cores.count;
  }
  return topology.cores();
}

// Picks `count` cores of `free`: those of the pattern, then the lowest other cores if the pattern names too few.
// Returns nullopt if the pattern's cores are not free or do not exist.
std::optional<CoreSet> follow(const CorePattern& pattern, const Topology& topology, const CoreSet& free,
                              std::int32_t count) {
  const auto from = [&](std::int64_t first) -> std::optional<CoreSet> {
    CoreSet cores(topology.cores());
    for (std::int32_t nth = 0; nth < std::min(pattern.amount, count); ++nth) {
      const std::int64_t core = pattern.step == 0 ? core_at(pattern.places[static_cast<std::size_t>(nth)], topology)
                                                  : first + std::int64_t{nth} * pattern.step;
      if (core >= topology.cores() || !free.has(static_cast<std::int32_t>(core))) return std::nullopt;
      cores.add({static_cast<std::int32_t>(core), 1});
    }
    cores.add_lowest(free, {0, topology.cores()}, count - cores.count());
    return cores;
  };
  if (!pattern.places.empty()) return from(core_at(pattern.places.front(), topology));
  for (const std::int32_t first : free.members()) {
    if (auto cores = from(first)) return cores;
  }
  return std::nullopt;
}

const Affinity no_affinity;
const GpuRequest whole_gpus;

}  // namespace

Binder::Binder(const Demand& demand, PoolId pool, const BoundDevices& free)
    : demand_(demand),
      topology_(demand.cluster->topology(pool)),
      free_(free),
      affinity_(demand.affinity != nullptr ? *demand.affinity : no_affinity),
      gpu_request_(demand.gpu != nullptr ? *demand.gpu : whole_gpus),
      cores_(topology_, affinity_, free,
             affinity_.membind == MemoryBinding::local_only ? local_memory() : CoreFit::LocalMemory{}) {
  if (demand.gpus > 0) gpus_.emplace(topology_, demand.cluster->pool(pool).gpu, gpu_request_, free);
}

// Memory requested per host is divided among the most tasks that the job could have on one host.
CoreFit::LocalMemory Binder::local_memory() const {
  const std::int64_t task_cores = cores_of_a_task(affinity_, topology_);
  if (demand_.memory_per_host == Bytes{}) return {demand_.memory_per_core, task_cores};
  const std::int64_t tasks = std::clamp<std::int64_t>(topology_.cores() / task_cores, 1, demand_.full_share());
  const Bytes for_each = std::min(demand_.memory_per_core, largest_size / tasks);
  return {demand_.memory_per_host + for_each * tasks, tasks * task_cores};
}

std::optional<GpuMask> Binder::choose_gpus(std::int32_t tasks) {
  std::map<std::uint64_t, bool> zone_fits;
  return gpus_->choose(demand_.gpus_for(tasks), [&](GpuMask set) {
    if (!gpu_request_.near_cores) return true;
    const CellMask zone = topology_.near(set);
    const auto [entry, is_new] = zone_fits.try_emplace(zone.bits);
    if (is_new) entry->second = cores_.most_tasks(zone, tasks) == tasks;
    return entry->second;
  });
}

std::int32_t Binder::room(std::int32_t limit) {
  if (gpus_ && gpus_->candidates() < demand_.gpus) return 0;
  std::int32_t tasks = cores_.most_tasks(topology_.all_cells(), limit);
  if (!gpus_ || tasks == 0) return tasks;
  if (demand_.gpus_per_core) {
    tasks = std::min(tasks, gpus_->candidates() / demand_.gpus);
  } else if (!choose_gpus(1)) {
    return 0;
  }
  while (tasks > 0 && !choose_gpus(tasks)) --tasks;
  return tasks;
}

// `linear` without a first core looks for the emptiest socket.
std::optional<BoundDevices> Binder::follow_pattern(std::int32_t tasks) const {
  const CorePattern& pattern = *demand_.pattern;
  if (pattern.step == 1 && pattern.places.empty()) {
    const Affinity together{.distribute = Distribution::pack};
    return CoreFit(topology_, together, free_, {}).choose(topology_.all_cells(), tasks, Distribution::balance);
  }
  const auto cores = follow(pattern, topology_, free_.cores, tasks);
  return cores ? std::optional(BoundDevices{*cores, *cores}) : std::nullopt;
}

std::optional<BoundDevices> Binder::choose_cores(CellMask zone, std::int32_t tasks) {
  const Distribution between_jobs = demand_.cluster->distribution();
  if (affinity_.membind == MemoryBinding::local_preferred) {
    if (auto devices = CoreFit(topology_, affinity_, free_, local_memory()).choose(zone, tasks, between_jobs))
      return devices;
  }
  return cores_.choose(zone, tasks, between_jobs);
}

std::optional<BoundDevices> Binder::bind(std::int32_t tasks, Bytes memory) {
  const std::optional<GpuMask> gpus = gpus_ ? choose_gpus(tasks) : GpuMask{};
  if (!gpus) return std::nullopt;
  std::optional<BoundDevices> devices;
  if (demand_.pattern != nullptr && !gpu_request_.near_cores) devices = follow_pattern(tasks);
  if (!devices && gpus_) devices = choose_cores(topology_.near(*gpus), tasks);
  if (!devices) devices = choose_cores(topology_.all_cells(), tasks);
  if (!devices) return std::nullopt;
  if (demand_.exclusive) devices->cores = free_.cores;
  if (memory > Bytes{} && !free_.memory.empty()) devices->memory = lay_memory(devices->computing, memory);
  if (gpus_) devices->gpus = gpus_->devices_of(*gpus);
  return devices;
}

// Puts each core's memory on the core's NUMA node. Overflow goes to the job's other nodes, then to any node.
std::vector<Bytes> Binder::lay_memory(const CoreSet& cores, Bytes memory) const {
  std::vector<Bytes> laid(free_.memory.size());
  Bytes rest = memory;
  const auto lay = [&](std::size_t node, Bytes wanted) {
    const Bytes here = std::min({wanted, rest, free_.memory[node] - laid[node]});
    laid[node] += here;
    rest -= here;
  };
  const Bytes for_a_core = memory / cores.count();
  for (const HostCell& cell : topology_.cells()) lay(cell.node, for_a_core * cores.count(cell.cores));
  if (rest == Bytes{}) return laid;
  for (const std::size_t cell : topology_.cells_of(cores)) lay(topology_.cells()[cell].node, rest);
  for (std::size_t node = 0; node < laid.size(); ++node) lay(node, rest);
  return laid;
}

}  // namespace joulesim
