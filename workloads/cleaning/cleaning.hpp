// Skips bad records: those that a reader finds damaged, and those that show only after all files have been read.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "workloads/transforms/merge.hpp"

namespace joulesim {

// Counts the record as skipped, with a warning for the first five of a file. Throws InputError instead if the damage
// has a remedy, or if `strict` or `source.strict` is set. `where` is "file:line".
void count_damage(const Damage& damage, const std::string& where, bool strict, const TraceSource& source,
                  FileReport& file, Notes& notes);

// Removes and counts the jobs that another file has too, and the records with a timestamp outlier. `lines` holds the
// line number of each job's record. The job indices in `files` and `conditions` are updated to match. Throws InputError
// for an outlier under `strict`.
void clean_trace(Trace& trace, std::span<FileRows> files, std::vector<Condition>& conditions,
                 IdVector<JobId, std::uint32_t> lines, const ReadOptions& options, Notes& notes);

}  // namespace joulesim
