// Holds flexible jobs for the hours in which electricity is cheapest or cleanest.
#pragma once

#include "models/energy/energy_records.hpp"
#include "models/energy/grid.hpp"
#include "models/job_filter.hpp"
#include "sim/gates/gate.hpp"

namespace joulesim {

// A job is released at the start, within `max_delay`, that gives the least mean of the series over its limit.
class GridHold final : public Gate {
 public:
  GridHold(const State& state, const StepSeries& series, Duration max_delay, JobFilter flexible, HoldRecords& records);

  void on_submit(JobId job) override;
  Verdict judge_job(JobId job) override;

 private:
  [[nodiscard]] Time best_start(Time earliest, Duration length) const;

  const State& state_;
  const StepSeries& series_;
  Duration max_delay_;
  JobFilter flexible_;
  HoldRecords& records_;
  IdVector<JobId, Time> release_;
};

}  // namespace joulesim
