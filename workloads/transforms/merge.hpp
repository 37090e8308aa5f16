// Lays traces of other times over each other.
#pragma once

#include <span>

#include "workloads/cleaning/copied_jobs.hpp"
#include "workloads/dependencies/conditions.hpp"
#include "workloads/trace.hpp"

namespace joulesim {

// Where one file's rows begin and end in a trace that is not yet sorted.
struct FileRows {
  const TraceSource* source = nullptr;
  IdRange<JobId> jobs;
  std::string name;  // As messages show it.
  Provenance provenance = Provenance::accounting;
};

// Applies each file's `shift`.
void shift_files(Trace& trace, std::span<const FileRows> files, Notes& notes);

// Drops the dependencies that the record contradicts, and resolves the conditions of each site's log within that log.
// If jobs refer to each other, those of later logs then get new ids, as copies do.
void link_jobs(Trace& trace, std::span<const FileRows> files, std::span<const Condition> conditions, Notes& notes);

}  // namespace joulesim
