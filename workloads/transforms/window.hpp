// Cuts a stretch of time out of a workload.
#pragma once

#include <algorithm>

#include "models/job.hpp"

namespace joulesim {

// Keeps the jobs that were submitted from `from` up to, but not at, `to`.
inline void cut_window(Workload& workload, Time from, Time to) {
  auto& jobs = workload.jobs.all;
  const auto place = [&](Time time) { return std::ranges::lower_bound(jobs, time, {}, &Job::submit) - jobs.begin(); };
  const auto first = place(from);
  const auto last = std::max(first, place(to));
  const auto cut = [&](auto& rows) {
    rows.erase(rows.begin() + last, rows.end());
    rows.erase(rows.begin(), rows.begin() + first);
  };
  cut(jobs);
  cut(workload.recorded);
}

}  // namespace joulesim
