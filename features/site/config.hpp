// The [host_groups], [compute_units], [failures], [resources] and [[events]] of a scenario.
#pragma once

#include "models/hosts/site_config.hpp"
#include "models/job.hpp"
#include "text/setting.hpp"

namespace joulesim {

void read_host_groups(const Setting& scenario, Cluster& cluster);

SiteConfig read_site_config(const Setting& scenario, Cluster& cluster, const JobList& jobs, const TimeZone& zone);

}  // namespace joulesim
