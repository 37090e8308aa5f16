// Reports timestamp outliers, either as warnings or as part of an error that they may have caused.
#pragma once

#include <string_view>

#include "models/job.hpp"
#include "models/notes.hpp"
#include "text/calendar.hpp"
#include "text/error.hpp"

namespace joulesim {

void warn_of_outliers(const Workload& workload, const TimeZone& zone, Notes& notes);

// Throws InputError if a submit time is an outlier, which `step` would hide by copying or filling the empty years.
void require_no_outlying_submit(const Workload& workload, const TimeZone& zone, std::string_view step);

// Call it in a catch block. Rethrows `error`, with a description of the first timestamp outlier appended, if any.
[[noreturn]] void rethrow_naming_outliers(const InputError& error, const Workload& workload, const TimeZone& zone);

// Calls `work`, which may fail because an outlier adds years to the trace. Its InputError then names the outlier.
template <class Work>
auto naming_outliers(const Workload& workload, const TimeZone& zone, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    rethrow_naming_outliers(error, workload, zone);
  }
}

}  // namespace joulesim
