// The hosts that a site has over time. Cloud hosts are never among them, and others only while they are in the cluster.
#pragma once

#include <cstdint>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/records.hpp"

namespace joulesim {

// It holds from `time` until the next record.
struct FleetRecord {
  Time time;
  double cores = 0;
  double gpus = 0;
  // For each second, with a host's price and embodied carbon spread evenly over its lifetime.
  double hardware_cost = 0;
  double embodied_kg = 0;
};

class Fleet {
 public:
  explicit Fleet(const Cluster& cluster);

  // True if a host came or went.
  bool apply(const HostStateRecord& change);
  [[nodiscard]] FleetRecord record(Time time) const;

 private:
  const Cluster& cluster_;
  IdVector<HostId, std::uint8_t> absent_;
  IdVector<PoolId, std::int32_t> present_;
};

// The first record is at the first submit.
std::vector<FleetRecord> fleet_over_time(const Cluster& cluster, const Records& records);
// The integral of one quantity over that time. The last record holds for ever.
double integral(const std::vector<FleetRecord>& fleet, double FleetRecord::* quantity, Time from, Time to);

}  // namespace joulesim
