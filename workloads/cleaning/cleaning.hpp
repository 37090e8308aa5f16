// Takes out of a trace what shows to be wrong only once all its files are read.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "workloads/transforms/merge.hpp"

namespace joulesim {

// Skips and counts the records with a stray timestamp, and the jobs that another file has too. `lines` holds the line
// of each job's record. The ranges in `files` and the jobs in `conditions` are brought up to date. Throws InputError
// for a stray record under `strict`.
void clean_trace(Trace& trace, std::span<FileRows> files, std::vector<Condition>& conditions,
                 IdVector<JobId, std::uint32_t> lines, const ReadOptions& options, Notes& notes);

}  // namespace joulesim
