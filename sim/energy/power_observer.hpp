// The seam for whatever is integrated over power: bills, emissions, time above a cap.
#pragma once

#include "models/ids.hpp"
#include "models/units.hpp"

namespace joulesim {

class PowerObserver {
 public:
  virtual ~PowerObserver() = default;

  // The power of the site's own hosts, without cloud hosts.
  // The spans follow each other without a hole, from the first submit to the last end.
  virtual void cluster_drew(Time from, Time to, Watts power) = 0;
  // What the job is charged on the site's own hosts. Told after the cluster's power up to `to`.
  virtual void job_drew(JobId /*job*/, Time /*from*/, Time /*to*/, Watts /*power*/) {}
};

}  // namespace joulesim
