// Lowers running jobs' frequencies to stay under the cap, and restores them when there is room again.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "features/power_cap/dvfs_uplift.hpp"
#include "models/energy/energy_records.hpp"
#include "policies/process.hpp"

namespace joulesim {

// All jobs get the highest common frequency ceiling that fits under the cap. Leftover power raises jobs by one more
// step, in submit order, unless a pool has shared DVFS domains, where that would raise other jobs too.
class Throttle final : public Process {
 public:
  Throttle(const State& state, const SpeedModel& speed, const FrequencyControl& frequencies, CapRecords& records);

  void begin(Control& control) override { control_ = &control; }
  void on_start(const RunningJob& run) override;
  void on_end(const RunningJob& run) override;
  void on_host_change(HostRange /*hosts*/) override { review_soon(); }
  void on_timer() override;
  [[nodiscard]] bool repeats() const override { return records_.schedule.is_weekly(); }

 private:
  // One running job. A ceiling is an index into ceilings_.
  struct Throttled {
    Allocation as_chosen;
    std::vector<Watts> power;  // The job's power under each ceiling. It never falls as the ceiling rises.
    std::size_t ceiling = 0;
  };

  // Steps down from the policy's P-state until it is within the ceiling, skipping P-states that save no power.
  [[nodiscard]] const PState& pstate_under(JobId job, const AllocationChunk& chosen, std::size_t ceiling) const;
  void review_soon();
  void apply(JobId job, Throttled& run, std::size_t ceiling);

  const State& state_;
  const SpeedModel& speed_;
  DvfsUplift uplift_;
  CapRecords& records_;
  Control* control_ = nullptr;
  std::vector<Frequency> ceilings_;  // Every pool's frequencies, lowest first.
  std::map<JobId, Throttled> runs_;
  IdVector<JobId, std::uint8_t> ever_slowed_;
  std::vector<long double> totals_;  // The power of all running jobs under each ceiling.
  std::int64_t below_top_ = 0;       // The number of jobs that are throttled now.
  bool review_due_ = false;
  Time next_change_ = Time::min();  // The next change of the cap for which a timer has been set.
};

}  // namespace joulesim
