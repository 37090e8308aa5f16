// Tells of stray timestamps, in a warning or in the error that they lead to.
#pragma once

#include <string_view>

#include "models/job.hpp"
#include "models/notes.hpp"
#include "models/text/calendar.hpp"
#include "models/text/error.hpp"

namespace joulesim {

void warn_of_strays(const Workload& workload, const TimeZone& zone, Notes& notes);

// For a step that would copy the empty years or spread jobs over them, and so hide the stray. Throws InputError.
void require_no_stray_submit(const Workload& workload, const TimeZone& zone, std::string_view step);

// While an InputError is being handled: throws it again, with any stray named after it.
[[noreturn]] void rethrow_naming_strays(const InputError& error, const Workload& workload, const TimeZone& zone);

// Does `work`, which may be refused for the years that a stray adds.
template <class Work>
auto naming_strays(const Workload& workload, const TimeZone& zone, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    rethrow_naming_strays(error, workload, zone);
  }
}

}  // namespace joulesim
