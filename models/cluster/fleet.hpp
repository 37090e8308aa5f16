// The hardware that a site owns over time. Cloud hosts never count; other hosts count only while in the cluster.
#pragma once

#include <cstdint>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/records.hpp"

namespace joulesim {

// The site's totals from `time` until the next record.
struct FleetRecord {
  Time time;
  double cores = 0;
  double gpus = 0;
  // Rates per second, with each host's price and embodied carbon spread evenly over its lifetime.
  double hardware_cost = 0;
  double embodied_kg = 0;
};

class Fleet {
 public:
  explicit Fleet(const Cluster& cluster);

  // Applies a change of host state. Returns true if the number of hosts in the fleet changed.
  bool apply(const HostStateRecord& change);
  [[nodiscard]] FleetRecord record(Time time) const;

 private:
  const Cluster& cluster_;
  IdVector<HostId, std::uint8_t> absent_;
  IdVector<PoolId, std::int32_t> present_;
};

// The first record is at the first submit.
std::vector<FleetRecord> fleet_over_time(const Cluster& cluster, const Records& records);
// Integrates one field over [from, to), with time in seconds. The last record holds for ever.
double integral(const std::vector<FleetRecord>& fleet, double FleetRecord::* quantity, Time from, Time to);

}  // namespace joulesim
