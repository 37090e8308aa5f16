// Starts only what fits under the power cap, and makes backfill's promise cover watts. Cloud hosts are not
// under the cap.
#pragma once

#include "policies/frequency/control.hpp"
#include "sim/gates/gate.hpp"
#include "sim/power/headroom.hpp"
#include "sim/power/lift.hpp"

namespace joulesim {

struct CapRules {
  bool throttles = false;   // Jobs count with the least that they can be throttled to.
  bool looks_ahead = true;  // A job must fit until its limit, and not only at its start.
};

class CapGate final : public Gate {
 public:
  CapGate(const State& state, const SpeedModel& speed, const FrequencyControl& frequencies, const CapSchedule& schedule,
          CapRules rules);

  void on_submit(JobId job) override;
  void on_start(const Run& run) override;
  void on_pace_change(const Run& run) override;
  void on_end(const Run& run) override;

  Verdict judge_job(JobId job) override;
  Verdict judge_offer(const Offer& offer) override;
  Time promise(JobId job, Time earliest) override;
  [[nodiscard]] bool keeps_promise(const Offer& offer) const override;
  void narrow(Sieve& sieve) const override;

 private:
  // What a job needs on the hosts that suit the cap best, and on those that suit it worst.
  struct Outlook {
    Headroom::Need least;
    Headroom::Need most;
    bool fits_cloud = false;  // It can do without the site's hosts.
  };

  // With `any_level`, for whatever frequency the policy might yet choose.
  [[nodiscard]] Outlook outlook(JobId job, bool any_level = false) const;
  // Under throttling, the job may run at the lowest frequency throughout.
  [[nodiscard]] double worst_stretch(JobId job, PoolId pool, const Level& level) const;
  // How much longer than at its present frequencies the job's limit may turn out.
  [[nodiscard]] Duration longest(JobId job, const Allocation& allocation, Duration limit) const;
  // Returns the time until which the run counts.
  Time commit(const Run& run);
  // The least that the job adds to a full host at or below `level`, or else the most if it asks for that level.
  [[nodiscard]] Watts full_load(JobId job, PoolId pool, const Level& level, bool or_lower) const;
  [[nodiscard]] Watts counted(JobId job, const Allocation& allocation) const;

  const State& state_;
  const SpeedModel& speed_;
  const FrequencyControl& frequencies_;
  const CapSchedule& schedule_;
  CapRules rules_;
  Lift lift_;
  Headroom headroom_;
  IdVector<JobId, std::uint8_t> hopeless_;
  Watts least_for_a_core_ = no_cap;  // Of any job so far.

  Headroom::Need promised_;
  Time promised_start_ = never;
  Watts load_then_;
};

}  // namespace joulesim
