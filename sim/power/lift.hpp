// How far a neighbour in a DVFS domain can raise a job's frequency, which a power cap must allow for.
#pragma once

#include "policies/frequency/control.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

class Lift {
 public:
  Lift(const State& state, const SpeedModel& speed, const FrequencyControl& frequencies);

  // False if no pool has domains of more than a core.
  [[nodiscard]] bool is_possible() const { return possible_; }
  // The most that a job which asks for `level` may add to a full host, while no job runs above `ceiling`.
  [[nodiscard]] Watts most_load(JobId job, PoolId pool, const Level& level,
                                Frequency ceiling = Frequency{INT32_MAX}) const;

 private:
  const Cluster& cluster_;
  const SpeedModel& speed_;
  IdVector<PoolId, Frequency> highest_;  // That any job may ask for. Zero for a pool without such domains.
  bool possible_ = false;
};

}  // namespace joulesim
