// The seam that says when jobs are submitted.
#pragma once

#include "policies/listener.hpp"

namespace joulesim {

// A job's number is its place in the order of submission. Where that order is only settled as the run goes, a job that
// is yet to come may still change its number, so nothing may be kept by the number of such a job.
class Arrivals : public Listener {
 public:
  // When the job that is to have the next number comes, as far as is known now, or else `never`.
  [[nodiscard]] virtual Time time_of(JobId next) const = 0;
  // At that time, before it is submitted.
  virtual void settle(JobId /*next*/) {}
  // Nothing else will ever happen.
  virtual void stop_waiting() {}
};

// Each at the time that the workload gives.
class FixedArrivals final : public Arrivals {
 public:
  explicit FixedArrivals(const JobList& jobs) : jobs_(jobs) {}

  [[nodiscard]] Time time_of(JobId next) const override { return jobs_[next].submit; }

 private:
  const JobList& jobs_;
};

}  // namespace joulesim
