#include "sim/inside/binding_log.hpp"

#include <fmt/core.h>

#include <bit>

namespace joulesim {
namespace {

using Numbers = Mask<struct NumberTag>;

}  // namespace

// As Linux writes a set of CPUs: "0-3,8".
template <class Ascending>
Name BindingLog::list(const Ascending& numbers) {
  text_.clear();
  for (auto at = numbers.begin(); at != numbers.end();) {
    const auto first = *at;
    auto last = first;
    for (++at; at != numbers.end() && *at == last + 1; ++at) ++last;
    text_.append(text_.empty() ? "" : ",").append(std::to_string(first));
    if (last != first) text_.append("-").append(std::to_string(last));
  }
  return records_.texts.intern(text_);
}

void BindingLog::on_launch(const Run& run) {
  const Wishes* wishes = state_.jobs.request(run.job).wishes;
  const Unit cpubind = wishes != nullptr && wishes->affinity ? wishes->affinity->cpubind : Unit::core;
  for (const Slice& slice : run.allocation) {
    const Topology& topology = state_.cluster.topology(slice.pool);
    const Parts& parts = *slice.held.parts();
    const CellMask cells = topology.cells_of(parts.computing);
    Numbers sockets;
    Numbers nodes;
    for (const std::size_t cell : cells) {
      sockets |= Numbers::of(topology.cells()[cell].socket);
      nodes |= Numbers::of(topology.cells()[cell].node);
    }
    BindingRecord row{run.job, slice.hosts.first, attempts_[run.job], list(parts.computing.members())};
    row.cores_held = parts.cores == parts.computing ? row.cores : list(parts.cores.members());
    row.cpuset = is_wide(cpubind) ? list(topology.cores_of(topology.around(cpubind, cells)).members()) : row.cores;
    row.sockets = list(sockets);
    row.numa_nodes = list(nodes);
    text_.clear();
    for (std::size_t node = 0; node < parts.memory.size(); ++node) {
      if (parts.memory[node] > Bytes{})
        text_ += fmt::format("{}{}:{}", text_.empty() ? "" : ",", node, parts.memory[node].value);
    }
    row.memory = records_.texts.intern(text_);
    if (!parts.gpus.empty()) add_gpus(parts, row);
    records_.rows.push_back(row);
  }
  ++attempts_[run.job];
}

void BindingLog::add_gpus(const Parts& parts, BindingRecord& row) {
  Numbers gpus;
  std::string instances;
  for (std::size_t gpu = 0; gpu < parts.gpus.size(); ++gpu) {
    const GpuPart& part = parts.gpus[gpu];
    if (part.is_used()) gpus |= Numbers::of(gpu);
    if (part.slices == 0) continue;
    instances += fmt::format("{}{}:{}g@{}+{}", instances.empty() ? "" : ",", gpu, int{part.compute},
                             std::countr_zero(part.slices), std::popcount(part.slices));
  }
  row.gpus = list(gpus);
  row.mig = records_.texts.intern(instances);
}

}  // namespace joulesim
