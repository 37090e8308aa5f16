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
  const Watts idle_share = idle_power(pool, slice.held.cores, gpus_alone(slice));
  std::vector<Prediction> rows;
  rows.reserve(pool.levels.size());
  for (const Level& level : pool.levels) {
    const double time = seconds * stretch(job, slice.pool, level, slice.gpu_level);
    rows.push_back({level.frequency, time, Joules{(power(job, slice, level) + idle_share).value * time}});
  }
  return rows;
}

std::vector<Prediction> SpeedModel::true_response(JobId job, PoolId pool) const {
  const Demand demand(workload_.jobs.request(job), cluster_);
  return response(job, demand.slice(std::max(1, demand.largest_share(pool)), cluster_.capacity(pool), pool), 1);
}

std::int64_t SpeedModel::cores_in(JobId job, PoolId pool) const {
  const Request& request = workload_.jobs.request(job);
  return request.cores * (request.wishes != nullptr ? Demand(request, cluster_).cores_for_a_slot(pool) : 1);
}

}  // namespace joulesim
