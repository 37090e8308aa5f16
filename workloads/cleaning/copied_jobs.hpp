// Finds the jobs that one file of a site's log repeats from another in a different form, as an export does.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/job.hpp"

namespace joulesim {

// How near a file is to the scheduler's own record. Of two copies of a job, the nearer one stays.
enum class Provenance : std::uint8_t {
  accounting,
  local_times,        // Its times depend on the zone that it is read in, as with qacct -j and sacct.
  table,              // A job table with an `id` column.
  table_without_ids,  // Its ids are row numbers, so two of these never share a job.
  simulated,          // An export of a run, which keeps only the submit time and the cores of each job.
};

struct LogFile {
  IdRange<JobId> jobs;
  Provenance provenance = Provenance::accounting;
};

struct CopiedJob {
  JobId job;
  Duration offset{};  // From the submit time of the copy that stays. Unless it is zero, one was read in the wrong zone.
};

std::vector<CopiedJob> find_copied_jobs(const Workload& workload, std::span<const LogFile> log);

}  // namespace joulesim
