// `bhosts -aff` and `bhosts -gpu`.
#include <fmt/format.h>

#include <algorithm>

#include "cli/views/bhosts/views.hpp"
#include "models/cluster/pool_topology.hpp"
#include "text/strings.hpp"

namespace joulesim::cli {
namespace {

std::string node_line(const HostView& host, const BoundDevices& all, std::size_t node) {
  if (all.memory.empty()) return fmt::format("NUMA[{}: - / -]", node);
  const bool known = host.taken || host.reserved_memory == Bytes{};
  return fmt::format("NUMA[{}: {} / {}]", node, known ? lsf_size(host.taken ? host.taken->memory[node] : Bytes{}) : "-",
                     lsf_size(all.memory[node]));
}

std::string model_of(const HostView& host) {
  std::string name = printable(host.pool->gpu.name);
  std::erase(name, ' ');
  std::ranges::replace(name, '-', '_');
  return name.empty() ? "-" : name;
}

std::vector<std::int64_t> jobs_on(const GpuView& gpu, const JobList& jobs, bool suspended, bool awaiting_boot) {
  std::vector<std::int64_t> ids;
  for (const RunningJob* run : gpu.users) {
    if (run->suspended == suspended && run->awaiting_boot == awaiting_boot) ids.push_back(jobs[run->job].id);
  }
  return ids;
}

std::string links_of(const Pool& pool, std::size_t gpu, std::size_t count) {
  std::vector<char> flags(count, 'N');
  for (const auto& [a, b] : pool.nvlinks) {
    if (a == gpu || b == gpu) flags[a + b - gpu] = 'Y';
  }
  flags[gpu] = '-';
  return fmt::to_string(fmt::join(flags, "/"));
}

void print_gpu_details(const Survey& survey, const HostView& host) {
  const GpuModel& model = host.pool->gpu;
  fmt::print("STATIC ATTRIBUTES\nGPU_ID  MODEL                MTOTAL  NVLINK/XGMI      MIG\n");
  for (std::size_t at = 0; at < host.gpus.size(); ++at) {
    fmt::print("{:<7} {:<20} {:<7} {:<16} {}\n", at, model_of(host), model.memory ? lsf_size(*model.memory) : "-",
               links_of(*host.pool, at, host.gpus.size()),
               model.mig_on_demand || !model.fixed_instances(at).empty() ? 'Y' : 'N');
  }
  fmt::print("\nDYNAMIC ATTRIBUTES\nGPU_ID  MUSED   MRSV\n");
  for (std::size_t at = 0; at < host.gpus.size(); ++at)
    fmt::print("{:<7} {:<7} {}\n", at, "-", lsf_size(host.gpus[at].reserved));
  fmt::print("\nGPU JOB INFORMATION\nGPU_ID  JEXCL  RUNJOBIDS          SUSPJOBIDS         RSVJOBIDS\n");
  for (std::size_t at = 0; at < host.gpus.size(); ++at) {
    const auto list = [&](bool suspended, bool awaiting_boot) {
      const auto ids = jobs_on(host.gpus[at], survey.state.jobs, suspended, awaiting_boot);
      return ids.empty() ? "-" : fmt::to_string(fmt::join(ids, ","));
    };
    fmt::print("{:<7} {:<6} {:<18} {:<18} {}\n", at, host.gpus[at].exclusive ? 'Y' : 'N', list(false, false),
               list(true, false), list(true, true));
  }
}

void print_host_lines(const HostView& host, bool with_name, bool known) {
  const std::string memory = known && host.pool->memory ? lsf_size(*host.pool->memory) : "-";
  if (with_name) return fmt::print("Host[{}] {}\n", memory, printable(host.name));
  fmt::print(" AFFINITY: {}\n Host[{}]\n", known ? "Enabled" : "UNKNOWN", memory);
}

}  // namespace

// A star marks the threads of a core that a job holds.
void print_topology(const HostView& host, bool with_name) {
  const std::string margin = with_name ? "" : " ";
  const bool known = host.reports_load() && !host.state.close_reasons.has(CloseReason::unreachable);
  print_host_lines(host, with_name, known);
  if (!known) return;
  const HostLayout layout = layout_of(*host.pool);
  const BoundDevices all = devices_of(*host.pool, layout);
  const bool socket_first = host.pool->numa_nodes > host.pool->sockets;
  const HostLayout::Core* last = nullptr;
  std::int32_t number = 0;
  std::int32_t in_socket = 0;
  std::int32_t thread = 0;
  for (const HostLayout::Core& core : layout.cores) {
    const bool new_socket = last == nullptr || last->socket != core.socket;
    const bool new_node = last == nullptr || last->node != core.node;
    std::array lines{node_line(host, all, core.node), fmt::format("Socket{}", core.socket)};
    if (socket_first) std::swap(lines[0], lines[1]);
    if (socket_first ? new_socket : new_node) fmt::print("{}    {}\n", margin, lines[0]);
    if (new_socket || new_node) fmt::print("{}        {}\n", margin, lines[1]);
    if (new_socket) in_socket = 0;
    std::vector<std::string> threads(static_cast<std::size_t>(core.threads),
                                     host.taken && host.taken->cores.has(number) ? "*" : "");
    for (std::string& one : threads) one += std::to_string(thread++);
    fmt::print("{}            core{}({})\n", margin, in_socket++, fmt::join(threads, " "));
    last = &core;
    ++number;
  }
}

void print_gpus(std::span<const HostView* const> hosts, const BhostsStyle& style) {
  const std::size_t width = style.wide ? 20 : 15;
  const auto line = [&](const auto&... cells) {
    fmt::print("{:<20} {:>6} {:>{}} {:>9} {:>9} {:>6} {:>6} {:>6} {:>6}\n", cells...);
  };
  if (style.header) line("HOST_NAME", "GPU_ID", "MODEL", width, "MUSED", "MRSV", "NJOBS", "RUN", "SUSP", "RSV");
  for (const HostView* host : hosts) {
    for (std::size_t at = 0; at < host->gpus.size(); ++at) {
      const std::vector<const RunningJob*>& users = host->gpus[at].users;
      const auto awaiting_boot = std::ranges::count_if(users, &RunningJob::awaiting_boot);
      const auto stopped = std::ranges::count_if(users, &RunningJob::suspended) - awaiting_boot;
      line(at == 0 ? printable(host->name) : "", at, model_of(*host).substr(0, style.wide ? std::string::npos : width),
           width, "-", lsf_size(host->gpus[at].reserved), users.size(), std::ssize(users) - awaiting_boot - stopped,
           stopped, awaiting_boot);
    }
  }
}

void print_gpus_at_length(const Survey& survey, std::span<const HostView* const> hosts) {
  for (const HostView* host : hosts) {
    if (host->gpus.empty()) continue;
    const auto shareable =
        std::ranges::count_if(host->gpus, [](const GpuView& gpu) { return !gpu.exclusive && !gpu.split; });
    const auto unused = std::ranges::count_if(host->gpus, [](const GpuView& gpu) { return gpu.users.empty(); });
    fmt::print("HOST: {}\nNGPUS  SHARED_AVAIL  EXCLUSIVE_AVAIL\n{:<6} {:<13} {}\n\n", printable(host->name),
               host->gpus.size(), shareable, unused);
    print_gpu_details(survey, *host);
    fmt::print("\n");
  }
}

}  // namespace joulesim::cli
