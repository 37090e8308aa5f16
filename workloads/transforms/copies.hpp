// Moves jobs in time, and copies them to other times.
#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "models/job.hpp"

namespace joulesim {

// More than this many jobs would not fit in memory.
inline constexpr std::int64_t most_jobs_made = 50'000'000;

// The jobs then need sort_by_submit(). These throw InputError for a time before 1970 or after 9998.
class Mover {
 public:
  explicit Mover(Workload& workload);

  // With its recorded start, begin time and deadline.
  void move(JobId job, Duration shift);
  // A copy's id is its original's plus `round` times a power of ten that is above all ids. It comes `after` the copies
  // of those among `jobs` that its original came after.
  void copy(std::span<const JobId> jobs, Duration shift, std::int64_t round);
  // The same change of ids, of the jobs themselves.
  void renumber(std::span<const JobId> jobs, std::int64_t round);

 private:
  Name after_of_copy(Name after, const std::vector<std::int64_t>& copied_ids, std::int64_t offset);

  Workload& workload_;
  std::int64_t id_step_ = 10;
  std::map<std::pair<RequestId, Duration>, RequestId> moved_;
};

}  // namespace joulesim
