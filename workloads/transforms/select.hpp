// Filters a workload's jobs by time window or by their properties.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "models/job_filter.hpp"

namespace joulesim {

// Removes the jobs for which `stays` is false, and returns their number. Calls `stays` once for each job, in order.
std::int64_t keep_jobs(Workload& workload, const std::function<bool(JobId)>& stays);

// Keeps the jobs submitted in [from, to), and returns how many were removed. With `warm`, also keeps the jobs recorded
// as running or pending at `from`: they are submitted first, at `from`, with their remaining run time.
std::int64_t cut_window(Workload& workload, Time from, Time to, bool warm, Notes& notes);

// One table of workload.keep or workload.drop. A job matches if it meets all of the table's conditions.
class JobSelection {
 public:
  explicit JobSelection(const Setting& table);

  // For each job, 1 if it matches and 0 if not.
  [[nodiscard]] IdVector<JobId, std::uint8_t> picks(const Workload& workload, Notes& notes) const;

 private:
  OwnerPatterns owners_;
  std::vector<std::string> names_;  // Globs.
  std::int32_t least_cores_ = 0;
  std::int32_t most_cores_ = most_cores_in_a_job;
  Duration shortest_{};
  Duration longest_ = longest_duration;
};

}  // namespace joulesim
