// Fits a job's tasks on the free cores of one host, as its affinity asks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "models/binding/parts.hpp"
#include "models/binding/wishes.hpp"

namespace joulesim {

// A task has whole cores. In an uneven tree, a socket or NUMA node counts as the smallest of them.
std::int64_t cores_of_a_task(const Affinity& affinity, const Topology& topology);

// It works on counts for each cell, and names cores only at the end.
class CoreFit {
 public:
  // So many bytes for so many cores, which must lie in those cores' own NUMA nodes.
  struct LocalMemory {
    Bytes bytes;
    std::int64_t cores = 1;
  };

  CoreFit(const Topology& topology, const Affinity& affinity, const Parts& free, LocalMemory local);

  // Within `zone`, and no more than `limit`.
  [[nodiscard]] std::int32_t most_tasks(CellMask zone, std::int32_t limit);
  // Succeeds whenever most_tasks() says so. `between_jobs` orders the choices that the affinity leaves.
  [[nodiscard]] std::optional<Parts> choose(CellMask zone, std::int32_t tasks, Distribution between_jobs);

 private:
  enum class Order : std::uint8_t { first, fullest, emptiest, least_used, largest, widest_apart };
  using Counts = std::array<std::int32_t, most_in_a_mask>;

  struct Stock {
    Counts free{};    // For each cell.
    Counts budget{};  // For each NUMA node: the cores that its memory is enough for.
    CellMask used;
    CellMask barred;
    CellMask this_task;    // Barred to the rest of the task at hand.
    std::size_t last = 0;  // The cell that gave the last core.
  };

  [[nodiscard]] std::int32_t usable(std::size_t cell) const;
  [[nodiscard]] std::int32_t taken(std::size_t cell) const { return start_.free[cell] - stock_.free[cell]; }
  [[nodiscard]] std::array<std::int32_t, 3> rank(std::size_t cell, Order order) const;
  [[nodiscard]] std::optional<std::size_t> best(CellMask cells, Order order) const;
  [[nodiscard]] CellMask roomiest(CellMask zone, std::int32_t tasks);

  // Each of these may leave the stock changed when it fails. attempt() and within_one() do not.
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
  [[nodiscard]] Parts name_cores() const;

  const Topology& topology_;
  const Affinity& affinity_;
  const Parts& free_;
  std::int64_t task_cores_;
  bool whole_units_;  // Sockets or NUMA nodes.
  bool exclusive_;    // Of more than a core, which is never shared anyway.
  bool apart_;        // Each unit of a task is on an element of its own.
  bool same_;
  Stock start_;
  Stock stock_;
};

}  // namespace joulesim
