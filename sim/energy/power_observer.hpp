// The interface for quantities that are integrated from power, such as cost, emissions and time above a cap.
#pragma once

#include "base/ids.hpp"
#include "base/units.hpp"

namespace joulesim {

class PowerObserver {
 public:
  virtual ~PowerObserver() = default;

  // The power of the site's own hosts, without cloud hosts. The intervals of successive calls are contiguous, from the
  // first submission to the last job's end.
  virtual void cluster_drew(Time from, Time to, Watts power) = 0;
  // The power that a job is charged on the site's own hosts. Called after cluster_drew() has reached `to`.
  virtual void job_drew(JobId /*job*/, Time /*from*/, Time /*to*/, Watts /*power*/) {}
};

}  // namespace joulesim
