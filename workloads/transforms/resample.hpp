// More or less of the same work. Jobs that a warm start carried in stay as they are.
#pragma once

#include <cstdint>
#include <optional>

#include "models/job.hpp"
#include "models/notes.hpp"

namespace joulesim {

// Throws InputError if the two changes below would together make too many jobs.
void require_room(const Workload& workload, std::int32_t times, double load);

// So many times in all. Without a `period`, each round follows the one before at a round one.
void repeat_jobs(Workload& workload, std::int32_t times, std::optional<Duration> period, Notes& notes);

// Gives `factor` times the core time over the same span, by copying or dropping what one user submitted in one week
// (after Zakay and Feitelson, "Workload resampling for performance evaluation of parallel job schedulers", 2014).
void resample_load(Workload& workload, double factor, std::uint64_t seed, Notes& notes);

}  // namespace joulesim
