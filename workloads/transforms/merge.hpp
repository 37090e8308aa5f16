// Lays traces of other times over each other.
#pragma once

#include <cstddef>
#include <span>

#include "workloads/trace.hpp"

namespace joulesim {

// Where one file's rows begin and end in a trace that is not yet sorted.
struct FileRows {
  const TraceSource* source = nullptr;
  IdRange<JobId> jobs;
  std::size_t first_use = 0;
  std::size_t last_use = 0;
};

// Applies each file's `shift`.
void shift_files(Trace& trace, std::span<const FileRows> files, Notes& notes);

}  // namespace joulesim
