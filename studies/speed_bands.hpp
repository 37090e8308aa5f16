// Decides which jobs are kept to hosts of nearly one speed.
#pragma once

#include "results/result.hpp"
#include "studies/scenario/scenario.hpp"

namespace joulesim {

// Sets `one_speed_until` for each request that could span hosts, to the time until which some speed band could run it.
// The jobs must have their queues, and the result its plan of events.
void keep_jobs_to_one_speed(Scenario& scenario, Result& result);

}  // namespace joulesim
