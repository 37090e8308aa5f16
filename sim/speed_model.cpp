#include "sim/speed_model.hpp"

#include "models/cluster/demand.hpp"

namespace joulesim {

SpeedModel::SpeedModel(const Cluster& cluster, const Workload& workload, const Applications& applications,
                       const PolicyChoices& policies)
    : cluster_(cluster),
      workload_(workload),
      applications_(applications),
      keeps_limits_(policies[Decision::frequency].parameters.require("limits", "").as_text() == "keep") {}

Duration SpeedModel::limit_at(JobId job, double stretch) const {
  return stretched(static_cast<double>(workload_.jobs[job].limit.count()), limit_stretch(job, stretch));
}

std::vector<Prediction> SpeedModel::response(JobId job, const Slice& slice, double seconds) const {
  const Pool& pool = cluster_.pool(slice.pool);
  const Watts idle_share = idle_power(pool, slice.held.cores, slice.held.gpus);
  std::vector<Prediction> rows;
  rows.reserve(pool.levels.size());
  for (const Level& level : pool.levels) {
    const double time = seconds * stretch(job, slice.pool, level);
    rows.push_back({level.frequency, time, Joules{(power(job, slice, level) + idle_share).value * time}});
  }
  return rows;
}

std::vector<Prediction> SpeedModel::true_response(JobId job, PoolId pool) const {
  const Demand demand(workload_.jobs.request(job), cluster_);
  const Resources& capacity = cluster_.capacity(pool);
  const std::int32_t share = std::max(1, demand.largest_share(capacity));
  return response(job, {.pool = pool, .cores = share, .held = demand.held(share, capacity)}, 1);
}

}  // namespace joulesim
