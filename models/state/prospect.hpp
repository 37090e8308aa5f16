// A what-if view of the free resources: tests whether a pending job would fit if some running jobs were gone.
#pragma once

#include <map>

#include "models/cluster/supply_tally.hpp"
#include "models/state/state.hpp"

namespace joulesim {

class Prospect {
 public:
  // Starts from what is free now on the hosts of every wake class up to and including `last`.
  Prospect(const State& state, JobId job, WakeClass last = WakeClass::remote);
  Prospect(const Prospect&) = delete;
  Prospect& operator=(const Prospect&) = delete;

  [[nodiscard]] const Demand& demand() const { return demand_; }
  [[nodiscard]] const SupplyTally& supply() const { return supply_; }
  [[nodiscard]] bool is_enough() const { return supply_.is_enough(); }
  [[nodiscard]] const HostResources& free(HostId host) const;
  // What the host would contribute to the job's demand, whatever the host's wake class.
  [[nodiscard]] Supply supply_of(HostId host) const;

  void without(const RunningJob& run) { change(run, &HostResources::operator+=); }  // Frees the job's resources.
  void with(const RunningJob& run) { change(run, &HostResources::operator-=); }     // Undoes without().
  // Calls without() for every running job that is expected to end by `time`.
  void look_ahead_to(Time time);

 private:
  void change(const RunningJob& run, HostResources& (HostResources::*edit)(const HostResources&));

  const State& state_;
  Demand demand_;
  WakeClass last_;
  SupplyTally supply_;
  std::map<HostId, HostResources> changed_;
};

}  // namespace joulesim
