// The [[events]] of a scenario.
#pragma once

#include <vector>

#include "models/hosts/site_plan.hpp"
#include "models/job.hpp"
#include "models/text/setting.hpp"

namespace joulesim {

// In order of time. One with an end becomes two.
std::vector<SiteEvent> read_events(const Setting& list, const Cluster& cluster, const JobList& jobs,
                                   const TimeZone& zone);

}  // namespace joulesim
