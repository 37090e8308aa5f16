// What the jobs on one host do to each other: DVFS domains, memory bandwidth and shared GPUs.
#pragma once

#include <span>
#include <vector>

#include "models/state/run.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

// A bound job on one of its hosts.
struct Tenant {
  // What the host leaves it.
  struct Lot {
    double stretch = 1;  // At the frequencies of its domains.
    double memory_pace = 1;
    double gpu_pace = 1;
    Use use;
  };

  const Run* run = nullptr;
  std::size_t slice = 0;
  std::vector<double> node_demand;  // Bytes a second. Empty if it has none, or bandwidth is unlimited.
  double remote = 0;                // The share of its memory that lies away from the cores that use it.
  Frequency asked;                  // These three as they were when its lot was worked out.
  bool suspended = false;
  std::uint8_t stops = 0;
  Lot lot;

  [[nodiscard]] const Slice& own() const { return run->allocation[slice]; }
};

class Neighbours {
 public:
  Neighbours(const Cluster& cluster, const SpeedModel& speed) : cluster_(cluster), speed_(speed) {}

  void move_in(Tenant& tenant, const Run& run, std::size_t slice) const;
  // Gives each of a host's tenants its lot.
  void settle(std::span<Tenant* const> tenants);

 private:
  struct GpuDemand {
    double holding = 0;
    double computing = 0;
  };

  void add_demand(const Tenant& tenant);
  [[nodiscard]] double memory_pace(const Tenant& tenant) const;
  void share_gpus(Tenant& tenant) const;
  void lift(Tenant& tenant) const;

  const Cluster& cluster_;
  const SpeedModel& speed_;
  // Of the host at hand.
  std::vector<double> node_demand_;
  std::vector<GpuDemand> gpu_demand_;
  std::vector<Frequency> cell_frequency_;
};

}  // namespace joulesim
