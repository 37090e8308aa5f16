// hwloc's XML as the listing of one host, or as the inside of listed hosts of its size.
#include <algorithm>
#include <filesystem>
#include <numeric>

#include "workloads/hosts/hwloc_xml.hpp"
#include "workloads/site/draft.hpp"

namespace joulesim {
namespace {

using Fact = ListedHost::Fact;

std::int64_t threads_of(const HostLayout& layout) {
  return std::accumulate(layout.cores.begin(), layout.cores.end(), 0,
                         [](int sum, const HostLayout::Core& core) { return sum + core.threads; });
}

void describe(const HwlocFile& file, const SiteLine& line, std::string_view note, ListedHost& host) {
  const HostLayout& layout = file.layout;
  host.set(Fact::topology, file.input.path, line, note);
  host.set(Fact::cores, std::ssize(layout.cores), line, note);
  host.set(Fact::threads, threads_of(layout), line, note);
  host.set(Fact::sockets,
           static_cast<std::int64_t>(std::ranges::max(layout.cores, {}, &HostLayout::Core::socket).socket + 1), line,
           note);
  host.set(Fact::numa_nodes, std::ssize(layout.node_memory), line, note);
  if (!layout.gpu_nodes.empty()) host.set(Fact::gpus, std::ssize(layout.gpu_nodes), line, note);
  const Bytes memory = std::accumulate(layout.node_memory.begin(), layout.node_memory.end(), Bytes{});
  if (memory > Bytes{} && !host.count(Fact::memory)) host.set(Fact::memory, memory.value, line, note);
}

void read(const SiteText& text, Draft& draft) {
  const HwlocFile file = read_hwloc_xml(text.path);
  const SiteLine line{text.lines.front().file, 1};
  draft.before_pools.emplace_back([=, &draft, stem = std::filesystem::path(text.path).stem().string()] {
    const std::string& name = file.host_name.empty() || file.host_name == "localhost" ? stem : file.host_name;
    draft.hosts.begin_listing();
    ListedHost* own = draft.hosts.find(name);
    if (own == nullptr) own = draft.hosts.find(stem);
    bool is_used = own != nullptr;
    for (ListedHost& host : draft.hosts.all) {
      const bool has_its_size = host.size() == std::ssize(file.layout.cores) || host.size() == threads_of(file.layout);
      const bool has_its_gpus =
          host.count(Fact::gpus).value_or(0) == std::ssize(file.layout.gpu_nodes) ||
          (own != nullptr && host.count(Fact::gpus) == own->count(Fact::gpus) && file.layout.gpu_nodes.empty());
      if (&host == own || host.facts.contains(Fact::topology) || !has_its_size || !has_its_gpus) continue;
      describe(file, line, "taken for all hosts of its size", host);
      is_used = true;
    }
    if (own != nullptr || !is_used) describe(file, line, "", own != nullptr ? *own : draft.hosts.at(name, line));
  });
}

bool opens_topology(std::span<const std::string_view> words) {
  return std::ranges::any_of(words, [](std::string_view word) { return word.find("<topology") != std::string::npos; });
}

}  // namespace

const SiteFileKind hwloc_kind{"an hwloc topology", "--hosts", opens_topology, read};

}  // namespace joulesim
