// The power that a cap leaves, now and later, if every running job draws its watts until its deadline.
#pragma once

#include <map>

#include "models/energy/cap_schedule.hpp"
#include "models/state/state.hpp"

namespace joulesim {

class Headroom {
 public:
  // So many more watts, for so long.
  struct Need {
    Watts power;
    Duration length{};
  };

  // Without `looks_ahead`, a need only has to fit at its start.
  Headroom(const State& state, const CapSchedule& schedule, bool looks_ahead)
      : state_(state), schedule_(schedule), looks_ahead_(looks_ahead) {}

  void commit(const Run& run, Watts power, Time until);
  void release(const Run& run);

  // What the cluster will draw at `time`, which is not before now. It goes on from the time last asked for.
  [[nodiscard]] Watts load_at(Time time) const;
  [[nodiscard]] Watts load() const { return state_.resting_power + Watts{static_cast<double>(committed_)}; }

  // The first start from `from` to `latest` at which the need fits, or `never`. `load` is load_at(from).
  [[nodiscard]] Time earliest(Need need, Time from, Watts load, Time latest = never) const;
  // The same from now on, for a cluster that runs nothing else, wakes no host and has given back its cloud hosts.
  [[nodiscard]] bool ever_fits(Need need) const;

 private:
  using Releases = std::multimap<Time, Watts>;

  [[nodiscard]] Time search(Need need, Time from, Watts load, Time latest, Releases::const_iterator release) const;

  const State& state_;
  const CapSchedule& schedule_;
  bool looks_ahead_;
  Releases releases_;
  IdVector<RunSlot, Releases::iterator> places_;
  long double committed_ = 0;
  mutable Time asked_ = Time::min();
  mutable long double released_by_then_ = 0;
};

}  // namespace joulesim
