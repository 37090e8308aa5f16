// Starts a job only if it fits under the power cap, and makes backfill reservations cover power as well as hosts. Cloud
// hosts do not count toward the cap.
#pragma once

#include "features/power_cap/dvfs_uplift.hpp"
#include "features/power_cap/headroom.hpp"
#include "policies/frequency/control.hpp"
#include "sim/gates/gate.hpp"

namespace joulesim {

struct CapRules {
  bool throttles = false;   // Each job counts with the lowest power to which it can be throttled.
  bool looks_ahead = true;  // A job must fit under the cap for its whole walltime limit, not only at its start.
};

class CapGate final : public Gate {
 public:
  CapGate(const State& state, const SpeedModel& speed, const FrequencyControl& frequencies, const CapSchedule& schedule,
          CapRules rules);

  void on_submit(JobId job) override;
  void on_start(const RunningJob& run) override;
  void on_speed_change(const RunningJob& run) override;
  void on_end(const RunningJob& run) override { headroom_.release(run); }

  Verdict judge_job(JobId job) override;
  Verdict judge_offer(const Offer& offer) override;
  Time promise(JobId job, Time earliest) override;
  [[nodiscard]] bool keeps_promise(const Offer& offer) const override;
  void narrow(QueueFilter& filter) const override;

 private:
  // A job's power and duration under the best and the worst placement for the cap.
  struct PowerBounds {
    Headroom::Need least;
    Headroom::Need most;
    bool fits_cloud = false;  // The job could run on cloud hosts alone.
  };

  // With `any_pstate`, assumes the P-state of least power, since the frequency policy might yet choose any.
  [[nodiscard]] PowerBounds outlook(JobId job, bool any_pstate = false) const;
  // The run-time factor at `pstate`, or under throttling the largest at any P-state up to `pstate`.
  [[nodiscard]] double worst_runtime_factor(JobId job, PoolId pool, const PState& pstate) const;
  // Extends `limit`, which holds at the job's present frequencies, to the longest that throttling could make it.
  [[nodiscard]] Duration longest(JobId job, const Allocation& allocation, Duration limit) const;
  // Adds the job's power to `headroom_`, and returns the time until which that power is committed.
  Time commit(const RunningJob& run);
  // The job's dynamic power on a full host. With `or_lower`, the least at or below `pstate`; otherwise the most that it
  // may draw when it asks for `pstate`, since other jobs in its DVFS domain can raise its frequency.
  [[nodiscard]] Watts full_load(JobId job, PoolId pool, const PState& pstate, bool or_lower) const;
  [[nodiscard]] Watts counted(JobId job, const Allocation& allocation) const;

  const State& state_;
  const SpeedModel& speed_;
  const FrequencyControl& frequencies_;
  const CapSchedule& schedule_;
  CapRules rules_;
  DvfsUplift uplift_;
  Headroom headroom_;
  IdVector<JobId, std::uint8_t> never_fits_;
  Watts least_for_a_core_ = no_cap;  // The lowest power for one core of any job submitted so far.

  Headroom::Need promised_;      // What is reserved for the job that has the backfill reservation.
  Time promised_start_ = never;  // That reservation's shadow time.
  Watts load_then_;              // The cluster's predicted power at the shadow time, without that job.
};

}  // namespace joulesim
