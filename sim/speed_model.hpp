// How fast and how hard each job really runs on given hosts, and what that does to its limit.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/cluster/allocation.hpp"
#include "models/energy/application.hpp"
#include "models/job.hpp"
#include "policies/registry.hpp"

namespace joulesim {

class SpeedModel final : public Foresight {
 public:
  SpeedModel(const Cluster& cluster, const Workload& workload, const Applications& applications,
             const PolicyChoices& policies);

  [[nodiscard]] const Recorded& recorded(JobId job) const { return workload_.recorded[job]; }
  [[nodiscard]] const Application& application(JobId job) const { return applications_[recorded(job).application]; }

  // Run time over recorded run time.
  [[nodiscard]] double stretch(JobId job, PoolId pool, const Level& level, const GpuLevel* gpu_level) const {
    return application(job).stretch(cluster_.pool(pool), level.frequency) * application(job).gpu_stretch(gpu_level);
  }

  // That of the slowest host.
  [[nodiscard]] double stretch(JobId job, const Allocation& allocation) const {
    double slowest = 0;
    for (const Slice& slice : allocation)
      slowest = std::max(slowest, stretch(job, slice.pool, slice.level, slice.gpu_level));
    return slowest;
  }

  // What the job would add to a host of the pool if it kept every core busy.
  [[nodiscard]] Watts full_load(JobId job, PoolId pool, const Level& level) const {
    const Application& own = application(job);
    const double activity = own.recorded_activity ? own.activity_of(recorded(job), cores_in(job, pool)) : own.activity;
    return own.full_load(cluster_.pool(pool), level, activity);
  }

  // What the job adds to each host of the slice, at that level and without neighbours.
  [[nodiscard]] Watts power(JobId job, const Slice& slice, const Level& level) const {
    return dynamic_power(cluster_.pool(slice.pool), slice, full_load(job, slice.pool, level), gpus_busy(job, slice));
  }

  [[nodiscard]] double gpus_busy(JobId job, const Slice& slice) const {
    return gpus_alone(slice) * application(job).gpu_load;
  }

  [[nodiscard]] Use use_alone(JobId job, const Slice& slice) const {
    const double gpus = gpus_alone(slice);
    const double busy = gpus * application(job).gpu_load;
    return {dynamic_power(cluster_.pool(slice.pool), slice, full_load(job, slice.pool, slice.level), busy), gpus, busy};
  }

  // Where the record has no CPU time, every core is busy.
  [[nodiscard]] double cpu_load(JobId job, const Allocation& allocation) const {
    const Recorded& record = recorded(job);
    const bool known = record.cpu_time != unknown_duration && record.runtime > Duration{};
    return known ? to_seconds(record.cpu_time) / to_seconds(record.runtime)
                 : static_cast<double>(cores_computing(allocation));
  }

  // A limit that was only assumed always stretches, since no real scheduler would have enforced it.
  [[nodiscard]] bool limit_stretches(JobId job) const {
    return !keeps_limits_ || workload_.jobs[job].limit_source == LimitSource::assumed;
  }

  // A faster host does not shorten a limit.
  [[nodiscard]] double limit_stretch(JobId job, double stretch) const {
    return limit_stretches(job) ? std::max(1.0, stretch) : 1;
  }

  [[nodiscard]] Duration limit_at(JobId job, double stretch) const;

  // For each of the pool's frequencies: the time, and the energy charged on each host, of `seconds` of recorded run
  // time.
  [[nodiscard]] std::vector<Prediction> response(JobId job, const Slice& slice, double seconds) const;
  [[nodiscard]] std::vector<Prediction> true_response(JobId job, PoolId pool) const override;
  [[nodiscard]] Time recorded_start(JobId job) const override { return recorded(job).start; }

 private:
  // If it ran wholly on that pool.
  [[nodiscard]] std::int64_t cores_in(JobId job, PoolId pool) const;

  const Cluster& cluster_;
  const Workload& workload_;
  const Applications& applications_;
  bool keeps_limits_;
};

// To the nearest microsecond. What would overflow comes out as a time beyond `latest_time`.
inline Duration stretched(double microseconds, double stretch) {
  return Duration{std::llrint(std::min(microseconds * stretch, 0x1p60))};
}

}  // namespace joulesim
