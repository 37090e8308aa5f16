// The totals behind the metrics for sleep, host failures, preemption and cloud pools.
#pragma once

#include <vector>

#include "results/result.hpp"

namespace joulesim {

bool has_cloud(const Result& result);
// True if the scenario lets a job lose its work or start more than once.
bool may_waste(const Result& result);

struct SiteFigures {
  std::int64_t jobs_delayed = 0;  // The jobs that waited for their hosts to wake or to be provisioned.
  double boot_wait_seconds = 0;
  std::int64_t failures = 0;
  Joules wasted;
  std::int64_t leases = 0;
  std::int64_t reclaims = 0;
  double billed_seconds = 0;
  double cloud_cost = 0;
};

std::vector<LeaseBill> lease_bills(const Result& result);
SiteFigures site_figures(const Result& result);

}  // namespace joulesim
