// How fast and how hard each job really runs on given hosts, and what that does to its limit.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/application.hpp"
#include "models/cluster/allocation.hpp"
#include "models/job.hpp"

namespace joulesim {

enum class LimitRule : std::uint8_t { scale, keep };

class SpeedModel {
 public:
  SpeedModel(const Workload& workload, const Applications& applications, LimitRule rule)
      : workload_(workload), applications_(applications), rule_(rule) {}

  [[nodiscard]] Duration recorded_runtime(JobId job) const { return workload_.recorded[job].runtime; }

  // Run time over recorded run time: that of the slowest host.
  [[nodiscard]] double stretch(JobId job, const Allocation& allocation, const Cluster& cluster) const {
    double slowest = 0;
    for (const Slice& slice : allocation) {
      slowest = std::max(slowest, application(job).stretch(cluster.pool(slice.pool), slice.level.frequency));
    }
    return slowest;
  }

  [[nodiscard]] double activity(JobId job) const {
    return application(job).activity_of(workload_.recorded[job], workload_.jobs.request(job).cores);
  }

  // A limit that was only assumed always stretches, since no real scheduler would have enforced it.
  [[nodiscard]] bool limit_stretches(JobId job) const {
    return rule_ == LimitRule::scale || workload_.jobs[job].limit_source == LimitSource::assumed;
  }

  // A faster host does not shorten a limit.
  [[nodiscard]] double limit_stretch(JobId job, double stretch) const {
    return limit_stretches(job) ? std::max(1.0, stretch) : 1;
  }

 private:
  [[nodiscard]] const Application& application(JobId job) const {
    return applications_[workload_.recorded[job].application];
  }

  const Workload& workload_;
  const Applications& applications_;
  LimitRule rule_;
};

// To the nearest microsecond. What would overflow comes out as a time beyond `latest_time`.
inline Duration stretched(double microseconds, double stretch) {
  return Duration{std::llrint(std::min(microseconds * stretch, 0x1p60))};
}

}  // namespace joulesim
