// The inside of a pool's hosts: NUMA nodes, sockets, cores, threads and GPUs as a graph, and tables drawn from it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/topology/core_set.hpp"
#include "models/topology/layout.hpp"
#include "models/topology/mask.hpp"

namespace joulesim {

// Neither of socket and NUMA node is always the larger.
enum class Unit : std::uint8_t { thread, core, socket, numa, host, gpu };

// True for those between a core and the host.
constexpr bool is_wide(Unit unit) { return unit == Unit::socket || unit == Unit::numa; }

// The cores that share both a socket and a NUMA node. For placement, one of them is as good as another.
struct HostCell {
  CoreRange cores;
  std::size_t socket = 0;
  std::size_t node = 0;
};

class Topology {
 public:
  // True if it has no more cells, NUMA nodes or GPUs than a Mask holds.
  static bool can_hold(const HostLayout& layout);
  Topology(const HostLayout& layout, const GpuLinks& links);

  [[nodiscard]] std::size_t count(Unit unit) const;
  [[nodiscard]] std::int32_t cores() const { return cells_.back().cores.first + cells_.back().cores.count; }
  // Those of the core that has fewest.
  [[nodiscard]] std::int32_t threads_in_a_core() const { return threads_in_a_core_; }

  [[nodiscard]] std::span<const HostCell> cells() const { return cells_; }
  [[nodiscard]] CellMask all_cells() const { return all_cells_; }
  // In the functions below, `level` is a socket, a NUMA node or the host.
  // The one that holds the cell.
  [[nodiscard]] CellMask around(Unit level, std::size_t cell) const { return of(level).around[cell]; }
  // All those that hold one of the cells.
  [[nodiscard]] CellMask around(Unit level, CellMask cells) const;
  [[nodiscard]] std::int32_t fewest_cores_in(Unit level) const { return of(level).fewest_cores; }
  [[nodiscard]] std::int32_t most_cores_in(Unit level) const { return of(level).most_cores; }
  // Of socket and NUMA node, the one that holds the other.
  [[nodiscard]] Unit outer() const { return outer_; }
  [[nodiscard]] Unit inner() const { return outer_ == Unit::socket ? Unit::numa : Unit::socket; }

  [[nodiscard]] CellMask cells_of(const CoreSet& cores) const;
  [[nodiscard]] CoreSet cores_of(CellMask cells) const;

  [[nodiscard]] CellMask near(GpuMask gpus) const;
  // True if NVLinks join them all, without the help of another GPU.
  [[nodiscard]] bool are_linked(GpuMask gpus) const;

 private:
  struct Graph;
  struct LevelTable {
    std::vector<CellMask> around;
    std::int32_t fewest_cores = INT32_MAX;
    std::int32_t most_cores = 0;
  };

  static std::size_t row_of(Unit level) {
    return static_cast<std::size_t>(level) - static_cast<std::size_t>(Unit::socket);
  }
  [[nodiscard]] const LevelTable& of(Unit level) const { return levels_[row_of(level)]; }
  void find_cells();
  void tabulate(Unit level);
  void find_gpus();

  std::shared_ptr<const Graph> graph_;
  Unit outer_;
  std::int32_t threads_in_a_core_ = INT32_MAX;
  std::vector<HostCell> cells_;
  CellMask all_cells_;
  std::array<LevelTable, 3> levels_;
  std::vector<CellMask> near_;
  std::vector<GpuMask> linked_;
};

}  // namespace joulesim
