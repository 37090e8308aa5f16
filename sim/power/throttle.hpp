// Lowers running jobs' frequencies to stay under the cap, and restores them when there is room again.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/energy/energy_records.hpp"
#include "policies/process.hpp"
#include "sim/power/lift.hpp"

namespace joulesim {

// All jobs share the highest ceiling that fits. What is left lifts jobs one step more, in order of submission,
// unless a DVFS domain would take their neighbours with them.
class Throttle final : public Process {
 public:
  Throttle(const State& state, const SpeedModel& speed, const FrequencyControl& frequencies, CapRecords& records);

  void begin(Control& control) override { control_ = &control; }
  void on_start(const Run& run) override;
  void on_end(const Run& run) override;
  void on_host_change(HostRange /*hosts*/) override { review_soon(); }
  void on_timer() override;
  [[nodiscard]] bool repeats() const override { return records_.schedule.is_weekly(); }

 private:
  // One run. A ceiling is a place in ceilings_.
  struct Throttled {
    Allocation as_chosen;
    std::vector<Watts> power;  // Under each ceiling. It never falls as the ceiling rises.
    std::size_t ceiling = 0;
  };

  // Steps down from the chosen level to the ceiling, by those levels that save power.
  [[nodiscard]] const Level& level_under(JobId job, const Slice& chosen, std::size_t ceiling) const;
  void review_soon();
  void apply(JobId job, Throttled& run, std::size_t ceiling);

  const State& state_;
  const SpeedModel& speed_;
  Lift lift_;
  CapRecords& records_;
  Control* control_ = nullptr;
  std::vector<Frequency> ceilings_;  // Every pool's frequencies, lowest first.
  std::map<JobId, Throttled> runs_;
  IdVector<JobId, std::uint8_t> ever_slowed_;
  std::vector<long double> totals_;  // Of all runs, under each ceiling.
  std::int64_t below_top_ = 0;       // Runs that are held down now.
  bool review_due_ = false;
  Time next_change_ = Time::min();  // Of the cap, once a timer is set for it.
};

}  // namespace joulesim
