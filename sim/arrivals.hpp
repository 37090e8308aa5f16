// The interface that decides when jobs are submitted. For each JobId in turn, the engine calls time_of() until that
// time has come, then settle(), and then submits the job, which raises Listener::on_submit().
#pragma once

#include "policies/listener.hpp"

namespace joulesim {

// A JobId is the job's position in submission order. If an implementation decides that order during the simulation, the
// JobId of a job can change until it is submitted. So store nothing under the JobId of a future job.
class Arrivals : public Listener {
 public:
  // The submit time of the job that will get JobId `next`, no earlier than now, or `never` if it is not known yet. The
  // answer may change after any event.
  [[nodiscard]] virtual Time time_of(JobId next) const = 0;
  // Called just before the submission. This is the last chance to decide which job gets JobId `next`.
  virtual void settle(JobId /*next*/) {}
  // Called when jobs remain to be submitted but no event is left. Arrivals that wait for one should be released.
  virtual void stop_waiting() {}
};

// Submits each job at its submit time in the workload.
class FixedArrivals final : public Arrivals {
 public:
  explicit FixedArrivals(const JobList& jobs) : jobs_(jobs) {}

  [[nodiscard]] Time time_of(JobId next) const override { return jobs_[next].submit; }

 private:
  const JobList& jobs_;
};

}  // namespace joulesim
