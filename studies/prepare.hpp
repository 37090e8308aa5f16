// Reads a scenario's traces, and makes of them the jobs that it asks for.
#pragma once

#include <cstdint>

#include "studies/scenario/scenario.hpp"

namespace joulesim {

// Gives each job its application. Afterwards the scenario has a time zone.
Trace read_scenario_traces(Scenario& scenario, ReadOptions options);

// Applies `workload.from` and `workload.to`, and returns how many jobs they leave out.
std::int64_t apply_window(const Scenario& scenario, Workload& workload);

// Notes what jobs ask for and the cluster does not count, and what had to be guessed about the rest.
void note_requests(const Trace& trace, const Cluster& cluster, Notes& notes);

}  // namespace joulesim
