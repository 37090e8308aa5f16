// Keeps some of a workload's jobs.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "models/job_filter.hpp"

namespace joulesim {

// Returns how many went. `stays` is asked of each job once, in order.
std::int64_t keep_jobs(Workload& workload, const std::function<bool(JobId)>& stays);

// Keeps the jobs that were submitted from `from` up to, but not at, `to`. With `warm`, so it does with those that were
// then running or queued by the record: they come first, at `from`, with what was left of them.
std::int64_t cut_window(Workload& workload, Time from, Time to, bool warm, Notes& notes);

// All its conditions must hold.
class JobSelection {
 public:
  explicit JobSelection(const Setting& table);

  // For each job, 1 if it does.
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
