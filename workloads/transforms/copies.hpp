// Moves jobs in time, and copies them to other times.
#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "models/job.hpp"

namespace joulesim {

// More than this many jobs would not fit in memory.
inline constexpr std::int64_t most_jobs_made = 50'000'000;

// Call sort_by_submit() afterwards. move() and copy() throw InputError for a submit time before 1970 or after 9998.
class JobShifter {
 public:
  explicit JobShifter(Workload& workload);

  // Shifts the job's submit time, recorded start, begin time and deadline.
  void move(JobId job, Duration shift);
  // Appends shifted copies of `jobs`. A copy's id is the original's plus `round` times a power of ten above all ids.
  // Dependencies among `jobs` are redirected to the copies, and dependencies on other jobs are dropped.
  void copy(std::span<const JobId> jobs, Duration shift, std::int64_t round);
  // Changes the ids and dependencies of `jobs` in place, as copy() does for its copies.
  void renumber(std::span<const JobId> jobs, std::int64_t round);

 private:
  Name after_of_copy(Name after, const std::vector<std::int64_t>& copied_ids, std::int64_t offset);

  Workload& workload_;
  std::int64_t id_step_ = 10;
  std::map<std::pair<RequestId, Duration>, RequestId> moved_;
};

}  // namespace joulesim
