// Whether a job would fit if some running jobs were gone.
#pragma once

#include <map>

#include "models/cluster/supply_tally.hpp"
#include "models/state/state.hpp"

namespace joulesim {

class Prospect {
 public:
  // It counts the hosts of every tier up to `last`.
  Prospect(const State& state, JobId job, Tier last = Tier::remote);
  Prospect(const Prospect&) = delete;
  Prospect& operator=(const Prospect&) = delete;

  [[nodiscard]] const Demand& demand() const { return demand_; }
  [[nodiscard]] const SupplyTally& supply() const { return supply_; }
  [[nodiscard]] bool is_enough() const { return supply_.is_enough(); }
  [[nodiscard]] const Portion& free(HostId host) const;
  // What the host would give, whatever its tier.
  [[nodiscard]] Supply supply_of(HostId host) const;

  void without(const Run& run) { change(run, &Portion::operator+=); }
  void with(const Run& run) { change(run, &Portion::operator-=); }
  // Without all that are expected to end by then.
  void look_ahead_to(Time time);

 private:
  void change(const Run& run, Portion& (Portion::*edit)(const Portion&));

  const State& state_;
  Demand demand_;
  Tier last_;
  SupplyTally supply_;
  std::map<HostId, Portion> changed_;
};

}  // namespace joulesim
