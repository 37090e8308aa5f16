#include "workloads/transforms/named_hosts.hpp"

#include <fmt/core.h>

#include "models/cluster/demand.hpp"
#include "text/strings.hpp"

namespace joulesim {

bool NamedHosts::mark(std::string_view pattern, IdVector<HostId, std::uint8_t>& holds) {
  const auto plain = [](std::string_view name) { return to_lower(take_until(name, ".")); };
  std::vector<HostId> hosts;
  if (pattern.starts_with('@')) {
    for (const HostGroup& group : cluster_.groups()) {
      if (matches_glob(std::string(pattern), group.name) || matches_glob(std::string(pattern.substr(1)), group.name))
        hosts.insert(hosts.end(), group.hosts.begin(), group.hosts.end());
    }
  } else {
    for (HostId host{by_name_.size()}; host < cluster_.hosts().last; ++host)
      by_name_.emplace(plain(cluster_.host_name(host)), host);
    const std::string glob = plain(pattern);
    const bool is_glob = glob.find_first_of("*?[") != std::string::npos;
    const auto [first, last] = is_glob ? std::pair(by_name_.begin(), by_name_.end()) : by_name_.equal_range(glob);
    for (auto named = first; named != last; ++named) {
      if (matches_glob(glob, named->first)) hosts.push_back(named->second);
    }
  }
  for (const HostId host : hosts) holds[host] = 1;
  if (hosts.empty() && pattern != "@allhosts") unknown_.insert(quote(pattern));
  return !hosts.empty();
}

HostSetId NamedHosts::of(std::string_view instances, std::string_view queue) {
  if (instances.find('@') == std::string_view::npos) return {};
  const auto [known, is_new] = known_.try_emplace({std::string(instances), std::string(queue)});
  if (!is_new) return known->second;
  IdVector<HostId, std::uint8_t> holds(cluster_.hosts().size());
  for (std::string_view host : split(instances, ",")) {
    const std::string glob(take_until(host, "@"));
    if ((queue.empty() || matches_glob(glob, queue)) && (host.empty() || !mark(host, holds))) return {};
  }
  return known->second = cluster_.add_host_set(std::move(holds));
}

void keep_to_named_hosts(JobList& jobs, Cluster& cluster, Notes& notes) {
  NamedHosts named(cluster);
  for (Request& request : jobs.requests) {
    const HostSetId hosts = named.of(jobs.names[request.queues]);
    if (hosts == HostSetId{}) continue;
    const HostSetId before = std::exchange(request.host_set, cluster.intersection(request.host_set, hosts));
    if (!Demand(request, cluster).fits_empty()) request.host_set = before;
  }
  if (named.unknown().empty()) return;
  const std::vector<std::string> names(named.unknown().begin(), named.unknown().end());
  notes.assume(
      fmt::format("Jobs whose -q names hosts that the scenario lacks may run on any: {}.", list_some(names, 8)));
}

}  // namespace joulesim
