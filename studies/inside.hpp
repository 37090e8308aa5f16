// Whether it matters to a scenario where in a host its jobs run. One to which it does not pays nothing for that.
#pragma once

#include "results/result.hpp"
#include "studies/scenario/scenario.hpp"

namespace joulesim {

// True if jobs on one host can change each other's pace or power.
bool jobs_share_hosts(const Result& result);
// True if jobs can have flows.
bool jobs_share_links(const Result& result);

// Gives the result's cluster its network, and has it bind jobs if anything depends on that.
void prepare_inside(Scenario& scenario, Result& result);

}  // namespace joulesim
