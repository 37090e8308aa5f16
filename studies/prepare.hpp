// Reads a scenario's traces, and transforms the jobs as its [workload] table asks.
#pragma once

#include <cstdint>

#include "scenario/scenario.hpp"

namespace joulesim {

// Also assigns each job its application, and sets the scenario's time zone if that is unset.
Trace read_scenario_traces(Scenario& scenario, ReadOptions options);

// What the jobs are used for. By default, a simulation also gets the jobs that were running or pending when the window
// opens (a warm start). A description, as for `inspect`, gets only the jobs submitted within the window.
enum class WorkloadUse : std::uint8_t { simulation, description };

// Applies the window and the what-if transforms of [workload], and counts the dropped jobs in `skipped`.
void reshape_workload(Scenario& scenario, Workload& workload, WorkloadUse use,
                      std::map<std::string_view, std::int64_t>& skipped);

// Notes the resources that jobs request and the cluster does not model, and the guesses made in reading requests.
void note_requests(const Trace& trace, const JobList& jobs, const Cluster& cluster, Notes& notes);

}  // namespace joulesim
