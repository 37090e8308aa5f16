// The [queues] and [quotas] tables of a scenario.
#pragma once

#include <optional>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/queues.hpp"

namespace joulesim {

class QueuePlan {
 public:
  explicit QueuePlan(const Setting& scenario);

  // Sends each job to the queues that admit it. See route_jobs().
  QueueRules apply(JobList& jobs, Cluster& cluster, Notes& notes) const;

 private:
  std::vector<Queue> queues_;
  std::vector<std::optional<Setting>> hosts_;  // Of each queue, as written: the cluster may yet be inferred.
  std::vector<Quota> quotas_;
};

}  // namespace joulesim
