#include "studies/inspect.hpp"

#include <algorithm>
#include <set>

#include "studies/prepare.hpp"
#include "studies/stray_notes.hpp"
#include "workloads/dependencies/graph.hpp"

namespace joulesim {
namespace {

void add_files(const std::vector<FileReport>& files, Inspection& found) {
  for (const FileReport& file : files) {
    found.records += file.records;
    for (const auto& [reason, count] : file.skipped) found.skipped[reason] += count;
    if (file.records == 0) continue;
    found.format = found.format.empty() || found.format == file.input.format ? file.input.format : "mixed";
  }
  found.files = files;
}

void add_jobs(const Workload& workload, Inspection& found) {
  const JobList& jobs = workload.jobs;
  std::set<Name> users;
  long double core_microseconds = 0;
  for (const JobId job : jobs.all.ids()) {
    const Recorded& recorded = workload.recorded[job];
    const std::int32_t cores = jobs.request(job).cores;
    users.insert(jobs.owner(job).user);
    core_microseconds += static_cast<long double>(recorded.runtime.count()) * cores;
    found.jobs_with_limit += jobs[job].limit_source != LimitSource::assumed ? 1 : 0;
    found.widest_job = std::max(found.widest_job, cores);
    found.last_end = std::max(found.last_end, recorded.start_or(jobs[job].submit) + recorded.runtime);
  }
  users.erase(Name{});
  found.jobs = std::ssize(jobs.all);
  found.users = std::ssize(users);
  found.core_seconds = static_cast<double>(core_microseconds / 1e6L);
  found.first_submit = jobs.all.front().submit;
}

}  // namespace

Inspection inspect(Scenario& scenario, const ReadOptions& options) {
  Trace trace = read_scenario_traces(scenario, options);
  Inspection found;
  reshape_workload(scenario, trace.workload, WorkloadUse::description, found.skipped);
  warn_of_strays(trace.workload, scenario.zone.value_or(TimeZone()), scenario.notes);
  add_files(trace.files, found);
  add_jobs(trace.workload, found);
  found.load = profile_of(trace.workload);
  found.dependencies = review_dependencies(trace.workload.jobs, trace.dependencies_outside, scenario.notes);
  return found;
}

}  // namespace joulesim
