// Merges traces from different periods or sites into one workload.
#pragma once

#include <span>

#include "workloads/cleaning/copied_jobs.hpp"
#include "workloads/dependencies/conditions.hpp"
#include "workloads/trace.hpp"

namespace joulesim {

// The range of jobs that came from one file. Valid only until the trace is sorted.
struct FileRows {
  const TraceSource* source = nullptr;
  IdRange<JobId> jobs;
  std::string name;  // As messages show it.
  Provenance provenance = Provenance::accounting;
};

// Moves each file's jobs in time by its TraceSource::shift.
void shift_files(Trace& trace, std::span<const FileRows> files, Notes& notes);

// Drops the dependencies that the recorded times contradict, and resolves each condition within its own site's log. If
// any job has a dependency or an array limit, the jobs of all logs but the first get new ids: see
// JobShifter::renumber().
void link_jobs(Trace& trace, std::span<const FileRows> files, std::span<const Condition> conditions, Notes& notes);

}  // namespace joulesim
