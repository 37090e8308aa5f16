// What becomes of a damaged record.
#pragma once

#include <string>

#include "workloads/trace.hpp"

namespace joulesim {

// Counts it as skipped, and warns of the first few of a file. It throws InputError instead if the damage has a remedy,
// or if the run or the source is strict. `where` is "file:line".
void count_damage(const Damage& damage, const std::string& where, bool strict, const TraceSource& source,
                  FileReport& file, Notes& notes);

}  // namespace joulesim
