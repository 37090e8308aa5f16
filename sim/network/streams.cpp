#include "sim/network/streams.hpp"

#include <algorithm>
#include <map>

namespace joulesim {
namespace {

// Beyond that, a switch sends all that leaves it to so many others, evenly spaced, and cost grows only in proportion.
constexpr std::size_t most_peers = 8;

}  // namespace

std::vector<Stream> streams_of(const Allocation& allocation, const Network& network, Bandwidth traffic) {
  std::map<SwitchId, double> hosts_by_switch;
  for (const Slice& slice : allocation) {
    for (const HostId host : slice.hosts) ++hosts_by_switch[network.switch_of[host]];
  }
  const std::vector<std::pair<SwitchId, double>> groups(hosts_by_switch.begin(), hosts_by_switch.end());
  const auto all = static_cast<double>(hosts_used(allocation));
  const std::size_t others = groups.size() - 1;
  const std::size_t peers = std::min(others, most_peers);
  std::vector<Stream> streams;
  for (std::size_t own = 0; own < groups.size() && peers > 0; ++own) {
    const auto [from, hosts] = groups[own];
    const auto peer = [&](std::size_t nth) {
      return groups[(own + 1 + (2 * nth + 1) * others / (2 * peers)) % groups.size()];
    };
    double receivers = 0;
    for (std::size_t nth = 0; nth < peers; ++nth) receivers += peer(nth).second;
    const Bandwidth leaving = traffic * (hosts * (all - hosts) / (all - 1));
    for (std::size_t nth = 0; nth < peers; ++nth) {
      streams.push_back({from, peer(nth).first, leaving * (peer(nth).second / receivers)});
    }
  }
  return streams;
}

}  // namespace joulesim
