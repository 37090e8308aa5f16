// The hardware topology of a pool's hosts: a graph of NUMA nodes, sockets, cores, threads and GPUs, with lookup tables.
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

// A level of the topology. A socket may contain several NUMA nodes, or a NUMA node several sockets.
enum class Unit : std::uint8_t { thread, core, socket, numa, host, gpu };

// True for the levels between a core and the whole host.
constexpr bool is_wide(Unit unit) { return unit == Unit::socket || unit == Unit::numa; }

// A cell is the cores that share both a socket and a NUMA node. The cores of a cell are interchangeable for placement.
struct HostCell {
  CoreRange cores;
  std::size_t socket = 0;
  std::size_t node = 0;
};

class Topology {
 public:
  // True if the layout has no more cells, NUMA nodes or GPUs than a Mask can hold.
  static bool can_hold(const HostLayout& layout);
  Topology(const HostLayout& layout, const GpuLinks& links);

  [[nodiscard]] std::size_t count(Unit unit) const;
  [[nodiscard]] std::int32_t cores() const { return cells_.back().cores.first + cells_.back().cores.count; }
  // The smallest number of hardware threads in any core.
  [[nodiscard]] std::int32_t threads_in_a_core() const { return threads_in_a_core_; }

  [[nodiscard]] std::span<const HostCell> cells() const { return cells_; }
  [[nodiscard]] CellMask all_cells() const { return all_cells_; }
  // Returns all cells of the socket, NUMA node or host that contains `cell`. Below, `level` must be one of these three.
  [[nodiscard]] CellMask around(Unit level, std::size_t cell) const { return of(level).around[cell]; }
  // Returns all cells of every element of `level` that contains one of `cells`.
  [[nodiscard]] CellMask around(Unit level, CellMask cells) const;
  [[nodiscard]] std::int32_t fewest_cores_in(Unit level) const { return of(level).fewest_cores; }
  [[nodiscard]] std::int32_t most_cores_in(Unit level) const { return of(level).most_cores; }
  // Returns Unit::socket if some socket contains several NUMA nodes, and otherwise Unit::numa.
  [[nodiscard]] Unit outer() const { return outer_; }
  [[nodiscard]] Unit inner() const { return outer_ == Unit::socket ? Unit::numa : Unit::socket; }

  [[nodiscard]] CellMask cells_of(const CoreSet& cores) const;
  [[nodiscard]] CoreSet cores_of(CellMask cells) const;

  [[nodiscard]] CellMask near(GpuMask gpus) const;  // The cells that are near any of the GPUs.
  // True if NVLinks connect all of `gpus`, which must not be empty, without passing through any other GPU.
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
