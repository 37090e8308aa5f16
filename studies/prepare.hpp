// Reads a scenario's traces, and makes of them the jobs that it asks for.
#pragma once

#include <cstdint>

#include "studies/scenario/scenario.hpp"

namespace joulesim {

// Gives each job its application. Afterwards the scenario has a time zone.
Trace read_scenario_traces(Scenario& scenario, ReadOptions options);

// A simulation starts warm unless the scenario says otherwise. A description of the jobs takes only those of the
// window.
enum class WorkloadUse : std::uint8_t { simulation, description };

// Applies the window and the what-ifs of [workload], and counts the jobs that they leave out.
void reshape_workload(Scenario& scenario, Workload& workload, WorkloadUse use,
                      std::map<std::string_view, std::int64_t>& skipped);

// Notes what jobs ask for and the cluster does not count, and what had to be guessed about the rest.
void note_requests(const Trace& trace, const Cluster& cluster, Notes& notes);

}  // namespace joulesim
