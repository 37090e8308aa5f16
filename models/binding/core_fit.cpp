#include "models/binding/core_fit.hpp"

#include <algorithm>
#include <vector>

#include "models/topology/subsets.hpp"

namespace joulesim {
namespace {

// Requested threads are packed onto cores, unless each thread must have a core of its own.
std::int64_t cores_of_a_group(const Affinity& affinity, const Topology& topology) {
  if (is_wide(affinity.unit)) return std::int64_t{affinity.units} * topology.fewest_cores_in(affinity.unit);
  if (affinity.unit == Unit::core || (affinity.in_task && affinity.exclusive != Unit::thread)) return affinity.units;
  return (affinity.units + topology.threads_in_a_core() - 1) / topology.threads_in_a_core();
}

std::int32_t sum_over(CellMask cells, const auto& count) {
  std::int32_t sum = 0;
  for (const std::size_t cell : cells) sum += count(cell);
  return sum;
}

}  // namespace

std::int64_t cores_of_a_task(const Affinity& affinity, const Topology& topology) {
  return cores_of_a_group(affinity, topology) * affinity.groups;
}

CoreFit::CoreFit(const Topology& topology, const Affinity& affinity, const BoundDevices& free, LocalMemory local)
    : topology_(topology),
      affinity_(affinity),
      free_(free),
      task_cores_(cores_of_a_task(affinity, topology)),
      whole_units_(is_wide(affinity.unit)),
      exclusive_(is_wide(affinity.exclusive)),
      apart_(exclusive_ && affinity.in_task && (affinity.units > 1 || affinity.groups > 1)),
      same_(is_wide(affinity.same)) {
  for (const std::size_t cell : topology.all_cells()) {
    const HostCell& own = topology.cells()[cell];
    start_.free[cell] = free.cores.count(own.cores);
    start_.budget[own.node] = INT32_MAX;
    if (local.bytes > Bytes{} && !free.memory.empty()) {
      const long double cores = static_cast<long double>(free.memory[own.node].value) * local.cores / local.bytes.value;
      start_.budget[own.node] = static_cast<std::int32_t>(std::min<long double>(cores, INT32_MAX));
    }
    if (exclusive_ && affinity.all_jobs && start_.free[cell] < own.cores.count) {
      start_.barred |= topology.around(affinity.exclusive, cell);
    }
  }
  if (affinity.same == Unit::core && task_cores_ > affinity.groups) start_.barred = topology.all_cells();
}

std::int32_t CoreFit::usable(std::size_t cell) const {
  return stock_.barred.has(cell) ? 0 : std::min(stock_.free[cell], stock_.budget[topology_.cells()[cell].node]);
}

// The cell with the lowest rank is chosen first.
std::array<std::int32_t, 3> CoreFit::rank(std::size_t cell, Order order) const {
  const CellMask outer = topology_.around(topology_.outer(), cell);
  const auto free = [&](std::size_t any) { return stock_.free[any]; };
  switch (order) {
    case Order::first: break;
    case Order::fullest: return {sum_over(outer, free), free(cell)};
    case Order::emptiest: return {-sum_over(outer, free), -free(cell)};
    case Order::least_used:
      return {sum_over(outer, [&](std::size_t any) { return taken(any); }), taken(cell), -free(cell)};
    case Order::largest: return {stock_.used.has(cell) ? 0 : 1, (stock_.used & outer).empty() ? 1 : 0, -usable(cell)};
    case Order::widest_apart:
      return {-sum_over(topology_.around(affinity_.exclusive, cell), [&](std::size_t any) { return usable(any); })};
  }
  return {};
}

std::optional<std::size_t> CoreFit::best(CellMask cells, Order order) const {
  std::optional<std::size_t> found;
  std::array<std::int32_t, 3> least{};
  for (const std::size_t cell : cells) {
    if (usable(cell) == 0) continue;
    if (order == Order::first) return cell;
    if (const auto own = rank(cell, order); !found || own < least) {
      found = cell;
      least = own;
    }
  }
  return found;
}

template <class Take>
bool CoreFit::attempt(Take take) {
  const Stock before = stock_;
  if (take()) return true;
  stock_ = before;
  return false;
}

template <class Take>
bool CoreFit::within_one(Unit level, CellMask cells, Order order, Take take) {
  while (const auto cell = best(cells, order)) {
    const CellMask element = topology_.around(level, *cell);
    if (attempt([&] { return take(element & cells); })) return true;
    cells = cells - element;
  }
  return false;
}

// Returns the number actually taken.
std::int64_t CoreFit::take_cores(CellMask cells, std::int64_t wanted, Order order) {
  std::int64_t got = 0;
  while (got < wanted) {
    const auto cell = best(cells, order);
    if (!cell) break;
    const auto here = static_cast<std::int32_t>(std::min<std::int64_t>(wanted - got, usable(*cell)));
    stock_.free[*cell] -= here;
    stock_.budget[topology_.cells()[*cell].node] -= here;
    stock_.used |= CellMask::of(*cell);
    stock_.last = *cell;
    got += here;
  }
  return got;
}

bool CoreFit::take_unit(CellMask cells, Order order) {
  if (!whole_units_) return take_cores(cells, 1, order) == 1;
  return within_one(affinity_.unit, cells, order, [&](CellMask part) {
    const std::int32_t size = sum_over(topology_.around(affinity_.unit, part),
                                       [&](std::size_t cell) { return topology_.cells()[cell].cores.count; });
    return take_cores(part, size, Order::first) == size;
  });
}

bool CoreFit::take_group(CellMask cells, Order order) {
  const std::int64_t cores = task_cores_ / affinity_.groups;
  if (!apart_ && !whole_units_) return take_cores(cells, cores, order) == cores;
  for (std::int32_t unit = 0; unit < affinity_.units; ++unit) {
    if (!take_unit(cells - stock_.this_task, order)) return false;
    if (apart_) stock_.this_task |= topology_.around(affinity_.exclusive, stock_.last);
  }
  return true;
}

bool CoreFit::take_task(CellMask cells, Order order) {
  stock_.this_task = {};
  if (apart_) order = Order::widest_apart;
  const auto take_groups = [&](CellMask part) {
    const auto take_one = [&](CellMask within) { return take_group(within, order); };
    for (std::int32_t group = 0; group < affinity_.groups; ++group) {
      if (!(same_ ? within_one(affinity_.same, part - stock_.this_task, order, take_one) : take_one(part)))
        return false;
    }
    return true;
  };
  if (!exclusive_ || !affinity_.in_job) return take_groups(cells);
  // A task bars every element that it touches to the job's other tasks, so keep it within one element if it fits.
  const bool stays = !apart_ && task_cores_ <= topology_.most_cores_in(affinity_.exclusive);
  if (!(stays ? within_one(affinity_.exclusive, cells, order, take_groups) : take_groups(cells))) return false;
  stock_.barred |= topology_.around(affinity_.exclusive, stock_.used);
  return true;
}

// Returns the number actually taken.
std::int32_t CoreFit::take_tasks(CellMask cells, std::int32_t tasks, Order order) {
  const bool any_cores = !whole_units_ && !same_ && !apart_ && !(exclusive_ && affinity_.in_job);
  if (any_cores && order != Order::emptiest && order != Order::least_used) {
    return static_cast<std::int32_t>(take_cores(cells, tasks * task_cores_, order) / task_cores_);
  }
  std::int32_t got = 0;
  while (got < tasks && take_task(cells, order)) ++got;
  return got;
}

// Returns the part of the zone, among those that `pack(LEVEL=N)` allows, that fits the most tasks.
CellMask CoreFit::roomiest(CellMask zone, std::int32_t tasks) {
  if (affinity_.pack_level == Unit::host) return zone;
  std::vector<CellMask> elements;
  for (CellMask rest = zone; !rest.empty(); rest = rest - elements.back()) {
    elements.push_back(topology_.around(affinity_.pack_level, *rest.begin()) & rest);
  }
  std::int32_t most = 0;
  CellMask best_so_far;
  const std::size_t count = std::min(elements.size(), static_cast<std::size_t>(affinity_.pack_limit));
  first_union<CellTag>(elements, count, [&](CellMask cells) {
    stock_ = start_;
    if (const std::int32_t got = take_tasks(cells, tasks, Order::first); got > most) {
      most = got;
      best_so_far = cells;
    }
    return most == tasks;
  });
  return best_so_far;
}

std::int32_t CoreFit::most_tasks(CellMask zone, std::int32_t limit) {
  if (task_cores_ > topology_.cores()) return 0;
  zone = roomiest(zone, limit);
  stock_ = start_;
  return take_tasks(zone, limit, Order::first);
}

bool CoreFit::distribute(CellMask cells, std::int32_t tasks, Order between_jobs) {
  const auto take_all = [&](Order order) {
    return [=, this](CellMask part) { return take_tasks(part, tasks, order) == tasks; };
  };
  if (affinity_.distribute == Distribution::any) return take_all(between_jobs)(cells);
  if (affinity_.distribute == Distribution::balance) return take_all(Order::least_used)(cells);
  return within_one(topology_.inner(), cells, between_jobs, take_all(Order::largest)) ||
         within_one(topology_.outer(), cells, between_jobs, take_all(Order::largest)) ||
         take_all(Order::largest)(cells);
}

std::optional<BoundDevices> CoreFit::choose(CellMask zone, std::int32_t tasks, Distribution between_jobs) {
  if (task_cores_ > topology_.cores()) return std::nullopt;
  constexpr std::array orders{Order::first, Order::fullest, Order::emptiest};
  const Order order = orders[static_cast<std::size_t>(between_jobs)];
  stock_ = start_;
  const auto as_requested = [&](CellMask cells) { return distribute(cells, tasks, order); };
  if (within_one(affinity_.pack_level, zone, order, as_requested)) return name_cores();
  zone = roomiest(zone, tasks);
  stock_ = start_;
  if (attempt([&] { return as_requested(zone); }) || take_tasks(zone, tasks, Order::first) == tasks)
    return name_cores();
  return std::nullopt;
}

BoundDevices CoreFit::name_cores() const {
  BoundDevices devices{.computing = CoreSet(topology_.cores())};
  for (const std::size_t cell : stock_.used) {
    devices.computing.add_lowest(free_.cores, topology_.cells()[cell].cores, taken(cell));
  }
  devices.cores = exclusive_ && affinity_.all_jobs
                      ? topology_.cores_of(topology_.around(affinity_.exclusive, stock_.used))
                      : devices.computing;
  return devices;
}

}  // namespace joulesim
