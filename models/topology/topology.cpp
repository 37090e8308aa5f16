#include "models/topology/topology.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/range/iterator_range.hpp>
#include <map>

namespace joulesim {
namespace {

struct Element {
  Unit unit = Unit::host;
  std::size_t number = 0;
};

enum class Relation : std::uint8_t { holds, is_near, nvlink };

bool starts_a_cell(const HostLayout& layout, std::size_t core) {
  return core == 0 || layout.cores[core].socket != layout.cores[core - 1].socket ||
         layout.cores[core].node != layout.cores[core - 1].node;
}

// LSF puts the NUMA node first, unless a socket has several.
Unit outer_level(const HostLayout& layout) {
  const auto splits_a_socket = [](const HostLayout::Core& a, const HostLayout::Core& b) {
    return a.socket == b.socket && a.node != b.node;
  };
  return std::ranges::adjacent_find(layout.cores, splits_a_socket) != layout.cores.end() ? Unit::socket : Unit::numa;
}

}  // namespace

// Vertex 0 is the host. The cores are added in order, each with whatever above it is new.
struct Topology::Graph : boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, Element, Relation> {
  using Vertex = std::size_t;

  Graph(const HostLayout& layout, const GpuLinks& links, Unit outer) {
    boost::add_vertex(*this);
    add_cores(layout, outer);
    for (std::size_t node = 0; node < layout.node_memory.size(); ++node) {
      if (!nodes.contains(node)) add(0, {Unit::numa, node});  // It has only memory.
    }
    for (const std::vector<std::size_t>& near : layout.gpu_nodes) {
      gpus.push_back(add(0, {Unit::gpu, gpus.size()}));
      for (const std::size_t node : near) boost::add_edge(gpus.back(), nodes.at(node), Relation::is_near, *this);
    }
    for (const auto& [a, b] : links) {
      boost::add_edge(gpus[a], gpus[b], Relation::nvlink, *this);
      boost::add_edge(gpus[b], gpus[a], Relation::nvlink, *this);
    }
  }

  void add_cores(const HostLayout& layout, Unit outer) {
    Vertex upper = 0;
    Vertex lower = 0;
    std::size_t threads = 0;
    for (std::size_t number = 0; number < layout.cores.size(); ++number) {
      const HostLayout::Core& core = layout.cores[number];
      Element above{Unit::numa, core.node};
      Element below{Unit::socket, core.socket};
      if (outer == Unit::socket) std::swap(above, below);
      if (upper == 0 || (*this)[upper].number != above.number) upper = add(0, above);
      if (starts_a_cell(layout, number)) lower = add(upper, below);
      const Vertex own = add(lower, {Unit::core, number});
      for (std::int32_t thread = 0; thread < core.threads; ++thread) add(own, {Unit::thread, threads++});
    }
  }

  Vertex add(Vertex parent, Element element) {
    const Vertex vertex = boost::add_vertex(element, *this);
    boost::add_edge(parent, vertex, Relation::holds, *this);
    if (element.unit == Unit::numa) nodes.try_emplace(element.number, vertex);
    return vertex;
  }

  [[nodiscard]] std::vector<Vertex> related(Vertex vertex, Relation relation = Relation::holds) const {
    std::vector<Vertex> found;
    for (const auto edge : boost::make_iterator_range(boost::out_edges(vertex, *this))) {
      if ((*this)[edge] == relation) found.push_back(boost::target(edge, *this));
    }
    return found;
  }

  std::map<std::size_t, Vertex> nodes;
  std::vector<Vertex> gpus;
};

bool Topology::can_hold(const HostLayout& layout) {
  std::size_t cells = 0;
  for (std::size_t core = 0; core < layout.cores.size(); ++core) cells += starts_a_cell(layout, core) ? 1U : 0U;
  return std::max({cells, layout.node_memory.size(), layout.gpu_nodes.size()}) <= most_in_a_mask;
}

Topology::Topology(const HostLayout& layout, const GpuLinks& links)
    : graph_(std::make_shared<const Graph>(layout, links, outer_level(layout))), outer_(outer_level(layout)) {
  find_cells();
  for (const Unit level : {Unit::socket, Unit::numa, Unit::host}) tabulate(level);
  find_gpus();
}

void Topology::find_cells() {
  const Graph& graph = *graph_;
  for (const Graph::Vertex upper : graph.related(0)) {
    for (const Graph::Vertex lower : graph.related(upper)) {
      const std::vector<Graph::Vertex> cores = graph.related(lower);
      const CoreRange range{static_cast<std::int32_t>(graph[cores.front()].number),
                            static_cast<std::int32_t>(cores.size())};
      HostCell cell{range, graph[lower].number, graph[upper].number};
      if (outer_ == Unit::socket) std::swap(cell.socket, cell.node);
      all_cells_ |= CellMask::of(cells_.size());
      cells_.push_back(cell);
      for (const Graph::Vertex core : cores) {
        threads_in_a_core_ = std::min(threads_in_a_core_, static_cast<std::int32_t>(boost::out_degree(core, graph)));
      }
    }
  }
}

void Topology::tabulate(Unit level) {
  LevelTable& table = levels_[row_of(level)];
  for (const HostCell& cell : cells_) {
    CellMask together;
    std::int32_t cores = 0;
    for (const std::size_t other : all_cells_) {
      if (level == Unit::socket && cells_[other].socket != cell.socket) continue;
      if (level == Unit::numa && cells_[other].node != cell.node) continue;
      together |= CellMask::of(other);
      cores += cells_[other].cores.count;
    }
    table.around.push_back(together);
    table.fewest_cores = std::min(table.fewest_cores, cores);
    table.most_cores = std::max(table.most_cores, cores);
  }
}

void Topology::find_gpus() {
  const Graph& graph = *graph_;
  for (const Graph::Vertex gpu : graph.gpus) {
    CellMask& near = near_.emplace_back();
    for (const Graph::Vertex node : graph.related(gpu, Relation::is_near)) {
      for (const std::size_t cell : all_cells_) {
        if (cells_[cell].node == graph[node].number) near |= CellMask::of(cell);
      }
    }
    if (near.empty()) near = all_cells_;
    GpuMask& linked = linked_.emplace_back();
    for (const Graph::Vertex other : graph.related(gpu, Relation::nvlink)) linked |= GpuMask::of(graph[other].number);
  }
}

std::size_t Topology::count(Unit unit) const {
  std::size_t count = 0;
  for (const Graph::Vertex vertex : boost::make_iterator_range(boost::vertices(*graph_))) {
    if ((*graph_)[vertex].unit == unit) count = std::max(count, (*graph_)[vertex].number + 1);
  }
  return count;
}

CellMask Topology::around(Unit level, CellMask cells) const {
  CellMask all;
  for (const std::size_t cell : cells) all |= around(level, cell);
  return all;
}

CellMask Topology::cells_of(const CoreSet& cores) const {
  CellMask cells;
  for (const std::size_t cell : all_cells_) {
    if (cores.count(cells_[cell].cores) > 0) cells |= CellMask::of(cell);
  }
  return cells;
}

CoreSet Topology::cores_of(CellMask cells) const {
  CoreSet set(cores());
  for (const std::size_t cell : cells) set.add(cells_[cell].cores);
  return set;
}

CellMask Topology::near(GpuMask gpus) const {
  CellMask cells;
  for (const std::size_t gpu : gpus) cells |= near_[gpu];
  return cells;
}

bool Topology::are_linked(GpuMask gpus) const {
  GpuMask reached = GpuMask::of(*gpus.begin());
  for (GpuMask before; reached != before;) {
    before = reached;
    for (const std::size_t gpu : before) reached |= linked_[gpu] & gpus;
  }
  return reached == gpus;
}

}  // namespace joulesim
