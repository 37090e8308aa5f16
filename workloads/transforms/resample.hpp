// Raises or lowers the load by copying or dropping jobs. Jobs carried in by a warm start are left unchanged.
#pragma once

#include <cstdint>
#include <optional>

#include "models/job.hpp"
#include "models/notes.hpp"

namespace joulesim {

// Throws InputError if repeat_jobs() and resample_load() would together make too many jobs.
void require_room(const Workload& workload, std::int32_t times, double load);

// Repeats the workload to give `times` rounds in all. The default `period` is the span of the submits, rounded up.
void repeat_jobs(Workload& workload, std::int32_t times, std::optional<Duration> period, Notes& notes);

// Scales core time by `factor` within the same span, by copying or dropping all that one user submitted in one week
// (after Zakay and Feitelson, "Workload resampling for performance evaluation of parallel job schedulers", 2014).
void resample_load(Workload& workload, double factor, std::uint64_t seed, Notes& notes);

}  // namespace joulesim
