#include "workloads/infer_hosts.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <functional>
#include <map>
#include <span>
#include <utility>

#include "models/cluster/demand.hpp"
#include "text/error.hpp"
#include "text/format.hpp"

namespace joulesim {
namespace {

constexpr std::int32_t cores_when_unknown = 12;  // Those of the taurus preset.

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

// The most slots in use at once.
class Peak {
 public:
  void add(Time start, Time end, std::int32_t slots) {
    widest_ = std::max(widest_, slots);
    if (end == start || slots == 0) return;
    changes_.emplace_back(start, slots);
    changes_.emplace_back(end, -slots);
  }

  std::int64_t slots() {
    boost::sort::pdqsort_branchless(changes_.begin(), changes_.end(),
                                    [](const auto& a, const auto& b) { return a.first < b.first; });
    std::int64_t peak = widest_;
    std::int64_t in_use = 0;
    Time last = Time::min();
    for (const auto& [time, change] : changes_) {
      if (std::exchange(last, time) != time) peak = std::max(peak, in_use);  // All of an instant's changes are in.
      in_use += change;
    }
    return peak;
  }

 private:
  std::vector<std::pair<Time, std::int32_t>> changes_;
  std::int32_t widest_ = 0;
};

void add_hosts(std::vector<InferredPool>& pools, std::int64_t count, std::int64_t cores) {
  if (count <= 0) return;
  if (count > most_hosts || cores > most_cores_in_a_host) {
    throw InputError("", "the trace implies " + format_count(count, "host") + " of " + format_count(cores, "core"),
                     "Describe the cluster in [hosts].");
  }
  const auto same =
      std::ranges::find_if(pools, [&](const auto& pool) { return pool.names.empty() && pool.cores == cores; });
  InferredPool& pool =
      same != pools.end() ? *same : pools.emplace_back(InferredPool{.cores = static_cast<std::int32_t>(cores)});
  pool.count += static_cast<std::int32_t>(count);
}

std::vector<InferredPool> from_header(const Trace& trace) {
  std::int64_t nodes = 0;
  std::int64_t processors = 0;
  for (const FileReport& file : trace.files) {
    if (file.jobs > 0 && file.max_nodes == 0 && file.max_procs == 0) return {};
    nodes = std::max<std::int64_t>(nodes, file.max_nodes);
    processors = std::max<std::int64_t>(processors, file.max_procs);
  }
  if (nodes == 0 && processors == 0) return {};
  if (processors == 0) {
    const std::int32_t widest = std::ranges::max(trace.workload.jobs.requests, {}, &Request::cores).cores;
    processors = nodes * divide_up(widest, nodes);
  }
  if (nodes == 0 || nodes > processors) nodes = processors;
  std::vector<InferredPool> pools;
  add_hosts(pools, processors % nodes, processors / nodes + 1);
  add_hosts(pools, nodes - processors % nodes, processors / nodes);
  return pools;
}

// By their own peak use, largest first. Those under 0 only led parallel jobs, so their size is unknown.
using HostsBySize = std::map<std::int64_t, std::vector<std::string>, std::greater<>>;

HostsBySize recorded_hosts(const Trace& trace) {
  std::map<Name, Peak> peaks;
  for (const HostUse& use : trace.host_uses) peaks[use.host].add(use.start, use.end, use.slots);
  HostsBySize hosts;
  for (auto& [name, peak] : peaks) {
    hosts[std::min<std::int64_t>(peak.slots(), most_cores_in_a_host)].emplace_back(trace.workload.jobs.names[name]);
  }
  return hosts;
}

// The size that holds most of the recorded cores.
std::int64_t usual_size(const HostsBySize& hosts, const JobList& jobs, std::int64_t peak) {
  const auto cores = [](const auto& entry) { return entry.first * std::ssize(entry.second); };
  if (const auto usual = std::ranges::max_element(hosts, {}, cores); usual != hosts.end() && usual->first > 0) {
    return usual->first;
  }
  std::int64_t size = std::min<std::int64_t>(peak, cores_when_unknown);
  for (const Request& request : jobs.requests) size = std::max<std::int64_t>(size, Demand(request).large.cores);
  return std::min<std::int64_t>(size, most_cores_in_a_host);
}

// Grid Engine records one host of a parallel job. Where most work is parallel, the hosts' own peaks thus explain
// little of the whole, and the recorded hosts must be larger than they look. Otherwise 0.
std::int64_t size_implied_by_peak(const HostsBySize& hosts, std::int64_t peak) {
  constexpr std::int64_t largest_guess = 128;
  std::int64_t count = 0;
  std::int64_t explained = 0;
  for (const auto& [cores, names] : hosts) {
    count += std::ssize(names);
    explained += cores * std::ssize(names);
  }
  return count > 0 && explained < peak / 4 ? std::min(largest_guess, divide_up(peak, count)) : 0;
}

std::int64_t hosts_with(std::span<const InferredPool> pools, std::int32_t cores) {
  std::int64_t count = 0;
  for (const InferredPool& pool : pools) count += pool.cores >= cores ? pool.count : 0;
  return count;
}

std::vector<InferredPool> from_use(const Trace& trace) {
  const JobList& jobs = trace.workload.jobs;
  const std::int64_t peak = peak_use(trace.workload);
  HostsBySize hosts = recorded_hosts(trace);
  const std::int64_t least = size_implied_by_peak(hosts, peak);
  const std::int64_t usual = std::max(least, usual_size(hosts, jobs, peak));
  for (auto small = hosts.lower_bound(std::max<std::int64_t>(least - 1, 0)); small != hosts.end();
       small = hosts.erase(small)) {
    hosts[usual].insert(hosts[usual].end(), small->second.begin(), small->second.end());
  }
  std::vector<InferredPool> pools;
  for (auto& [cores, names] : hosts) {
    std::ranges::sort(names);
    pools.push_back({static_cast<std::int32_t>(names.size()), static_cast<std::int32_t>(cores), std::move(names)});
  }

  // Largest shares first, since the hosts added for them serve the smaller ones too.
  std::map<std::int32_t, std::int64_t, std::greater<>> hosts_needed;
  for (const Request& request : jobs.requests) {
    const Demand demand(request);
    for (const Share share : {demand.large, Share{demand.hosts_of_shape(), demand.small.cores}}) {
      if (share.cores > 0) hosts_needed[share.cores] = std::max<std::int64_t>(hosts_needed[share.cores], share.hosts);
    }
  }
  for (const auto& [cores, count] : hosts_needed) {
    add_hosts(pools, count - hosts_with(pools, cores), std::max<std::int64_t>(cores, usual));
  }
  std::int64_t missing = peak;
  for (const InferredPool& pool : pools) missing -= std::int64_t{pool.count} * pool.cores;
  add_hosts(pools, divide_up(missing, usual), usual);
  return pools;
}

}  // namespace

std::int64_t peak_use(const Workload& workload) {
  Peak peak;
  for (const JobId job : workload.jobs.all.ids()) {
    const Recorded& recorded = workload.recorded[job];
    const Time start = recorded.start_or(workload.jobs[job].submit);
    peak.add(start, start + recorded.runtime, workload.jobs.request(job).cores);
  }
  return peak.slots();
}

InferredHosts infer_hosts(const Trace& trace) {
  if (auto pools = from_header(trace); !pools.empty()) return {std::move(pools), "from the SWF header"};
  return {from_use(trace), trace.host_uses.empty() ? "from peak use" : "from the recorded hosts and peak use"};
}

}  // namespace joulesim
