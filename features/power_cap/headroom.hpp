// The availability profile for power: what the cap leaves over time if every running job draws power until its limit.
#pragma once

#include <map>

#include "models/energy/cap_schedule.hpp"
#include "models/state/state.hpp"

namespace joulesim {

class Headroom {
 public:
  // A request for additional power over a length of time.
  struct Need {
    Watts power;
    Duration length{};
  };

  // Without `looks_ahead`, a need only has to fit at its start.
  Headroom(const State& state, const CapSchedule& schedule, bool looks_ahead)
      : state_(state), schedule_(schedule), looks_ahead_(looks_ahead) {}

  void commit(const RunningJob& run, Watts power, Time until);
  void release(const RunningJob& run);

  // The cluster's predicted power at `time`, which must not be in the past. Computed incrementally from the last query.
  [[nodiscard]] Watts load_at(Time time) const;
  [[nodiscard]] Watts load() const { return state_.base_power + Watts{static_cast<double>(committed_)}; }

  // The first start in [from, latest] at which `need` fits under the cap, or `never`. `load` must be load_at(from).
  [[nodiscard]] Time earliest(Need need, Time from, Watts load, Time latest = never) const;
  // True if `need` fits now or later on a cluster with no running jobs, no waking hosts and no cloud hosts.
  [[nodiscard]] bool ever_fits(Need need) const;

 private:
  using Releases = std::multimap<Time, Watts>;

  [[nodiscard]] Time search(Need need, Time from, Watts load, Time latest, Releases::const_iterator release) const;

  const State& state_;
  const CapSchedule& schedule_;
  bool looks_ahead_;
  Releases releases_;
  IdVector<RunningSlot, Releases::iterator> places_;
  long double committed_ = 0;
  mutable Time asked_ = Time::min();
  mutable long double released_by_then_ = 0;
};

}  // namespace joulesim
