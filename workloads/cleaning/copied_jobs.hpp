// Finds jobs that appear in two files of a site's log in different formats, such as accounting and an export of it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/job.hpp"

namespace joulesim {

// How close a file is to the scheduler's own accounting, closest first. Of two copies of a job, the closer is kept.
enum class Provenance : std::uint8_t {
  accounting,
  local_times,        // Has local times, whose meaning depends on the time zone: qacct -j and sacct.
  table,              // A job table with an `id` column.
  table_without_ids,  // Its ids are row numbers, so jobs of two such tables are never duplicates.
  simulated,          // An export of a simulation. Only submit times and cores still match the original.
};

struct LogFile {
  IdRange<JobId> jobs;
  Provenance provenance = Provenance::accounting;
};

struct CopiedJob {
  JobId job;
  Duration offset{};  // Submit time minus that of the kept copy. If not zero, a file was read in the wrong zone.
};

std::vector<CopiedJob> find_copied_jobs(const Workload& workload, std::span<const LogFile> log);

}  // namespace joulesim
