// Fits a job's tasks on the free cores of one host, as its affinity asks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "models/binding/affinity_request.hpp"
#include "models/binding/bound_devices.hpp"

namespace joulesim {

// The number of whole cores that one task gets. If sockets or NUMA nodes differ in size, the smallest size counts.
std::int64_t cores_of_a_task(const Affinity& affinity, const Topology& topology);

// The search works on the number of free cores in each HostCell, and picks specific cores only at the end.
class CoreFit {
 public:
  // Every `cores` cores need `bytes` of memory on the NUMA nodes of those cores.
  struct LocalMemory {
    Bytes bytes;
    std::int64_t cores = 1;
  };

  CoreFit(const Topology& topology, const Affinity& affinity, const BoundDevices& free, LocalMemory local);

  // Returns the most tasks, up to `limit`, that fit on the cells in `zone`.
  [[nodiscard]] std::int32_t most_tasks(CellMask zone, std::int32_t limit);
  // Picks cores, and succeeds if most_tasks() allows `tasks`. `between_jobs` decides what the affinity leaves open.
  [[nodiscard]] std::optional<BoundDevices> choose(CellMask zone, std::int32_t tasks, Distribution between_jobs);

 private:
  enum class Order : std::uint8_t { first, fullest, emptiest, least_used, largest, widest_apart };
  using Counts = std::array<std::int32_t, most_in_a_mask>;

  struct Stock {
    Counts free{};    // The free cores of each cell.
    Counts budget{};  // For each NUMA node, the number of cores that its free memory is enough for.
    CellMask used;
    CellMask barred;
    CellMask this_task;    // Cells that the remaining units of the current task may not use.
    std::size_t last = 0;  // The cell that gave the last core.
  };

  [[nodiscard]] std::int32_t usable(std::size_t cell) const;
  [[nodiscard]] std::int32_t taken(std::size_t cell) const { return start_.free[cell] - stock_.free[cell]; }
  [[nodiscard]] std::array<std::int32_t, 3> rank(std::size_t cell, Order order) const;
  [[nodiscard]] std::optional<std::size_t> best(CellMask cells, Order order) const;
  [[nodiscard]] CellMask roomiest(CellMask zone, std::int32_t tasks);

  // The take_*() functions and distribute() may leave `stock_` changed on failure. attempt() and within_one() do not.
  template <class Take>
  bool attempt(Take take);
  template <class Take>
  bool within_one(Unit level, CellMask cells, Order order, Take take);
  std::int64_t take_cores(CellMask cells, std::int64_t wanted, Order order);
  bool take_unit(CellMask cells, Order order);
  bool take_group(CellMask cells, Order order);
  bool take_task(CellMask cells, Order order);
  std::int32_t take_tasks(CellMask cells, std::int32_t tasks, Order order);
  bool distribute(CellMask cells, std::int32_t tasks, Order between_jobs);
  [[nodiscard]] BoundDevices name_cores() const;

  const Topology& topology_;
  const Affinity& affinity_;
  const BoundDevices& free_;
  std::int64_t task_cores_;
  bool whole_units_;  // The requested unit is a whole socket or NUMA node.
  bool exclusive_;    // Exclusivity applies to sockets or NUMA nodes. Cores are never shared anyway.
  bool apart_;        // Each unit of a task needs a socket or NUMA node of its own.
  bool same_;         // Each group must lie within one socket or NUMA node.
  Stock start_;
  Stock stock_;
};

}  // namespace joulesim
