// The [host_groups], [compute_units], [failures], [resources] and [[events]] of a scenario.
#pragma once

#include "models/hosts/site_plan.hpp"
#include "models/job.hpp"
#include "models/text/setting.hpp"

namespace joulesim {

void read_host_groups(const Setting& scenario, Cluster& cluster);

SitePlan read_site_plan(const Setting& scenario, Cluster& cluster, const JobList& jobs, const TimeZone& zone);

}  // namespace joulesim
