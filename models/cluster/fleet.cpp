#include "models/cluster/fleet.hpp"

#include <algorithm>
#include <utility>

namespace joulesim {

Fleet::Fleet(const Cluster& cluster) : cluster_(cluster), absent_(cluster.hosts().size()) {
  for (const Pool& pool : cluster.pools()) present_.add(pool.cloud ? 0 : pool.count);
}

bool Fleet::apply(const HostStateRecord& change) {
  const PoolId pool = cluster_.pool_of(change.hosts.first);
  if (cluster_.pool(pool).cloud) return false;
  const std::uint8_t absent = change.close_reasons.has(CloseReason::absent) ? 1 : 0;
  const std::int32_t before = present_[pool];
  for (const HostId host : change.hosts) present_[pool] += std::exchange(absent_[host], absent) - absent;
  return present_[pool] != before;
}

FleetRecord Fleet::record(Time time) const {
  FleetRecord all{time};
  for (const PoolId id : present_.ids()) {
    const Pool& pool = cluster_.pool(id);
    const auto& [price, embodied_kg, lifetime] = pool.ownership;
    const double hosts = present_[id];
    all.cores += hosts * pool.cores;
    all.gpus += hosts * pool.gpus.value_or(0);
    if (price) all.hardware_cost += hosts * *price / to_seconds(lifetime);
    if (embodied_kg) all.embodied_kg += hosts * *embodied_kg / to_seconds(lifetime);
  }
  return all;
}

std::vector<FleetRecord> fleet_over_time(const Cluster& cluster, const Records& records) {
  Fleet fleet(cluster);
  std::vector<FleetRecord> rows{fleet.record(records.first_submit)};
  for (const HostStateRecord& change : records.host_states) {
    if (!fleet.apply(change)) continue;
    if (change.time > rows.back().time) rows.emplace_back();
    rows.back() = fleet.record(change.time);
  }
  return rows;
}

double integral(const std::vector<FleetRecord>& fleet, double FleetRecord::* quantity, Time from, Time to) {
  double sum = 0;
  for (std::size_t at = 0; at < fleet.size(); ++at) {
    const Time until = at + 1 < fleet.size() ? std::min(to, fleet[at + 1].time) : to;
    sum += fleet[at].*quantity * std::max(0.0, to_seconds(until - std::max(from, fleet[at].time)));
  }
  return sum;
}

}  // namespace joulesim
