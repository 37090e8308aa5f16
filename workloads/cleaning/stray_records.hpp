// Finds the records with a timestamp that lies over a year from the rest, such as a date in 1970 or 2200.
#pragma once

#include <span>
#include <vector>

#include "models/job.hpp"

namespace joulesim {

struct StrayRecord {
  JobId job;
  const char* field = "";  // As in "its submit time".
  Time time;
};

// `log` holds the jobs of one site's files, in rising order. Their timestamps fall into periods, with over a year
// between any two. A period is stray if it has a timestamp of only one record, or of at most 0.1% of them. Where the
// stray periods together have more than that, they count only if one main period has half of all records.
std::vector<StrayRecord> find_stray_records(const Workload& workload, std::span<const IdRange<JobId>> log);

}  // namespace joulesim
