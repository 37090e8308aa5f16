// The [queues] and [quotas] tables of a scenario.
#pragma once

#include <optional>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/queues.hpp"

namespace joulesim {

class QueueConfig {
 public:
  explicit QueueConfig(const Setting& scenario);

  // Sends each job to the queues that admit it. See route_jobs().
  QueueRules apply(JobList& jobs, Cluster& cluster, Notes& notes) const;

 private:
  std::vector<Queue> queues_;
  std::vector<std::optional<Setting>> hosts_;  // Each queue's `hosts`, unresolved: hosts may yet be inferred.
  std::vector<Quota> quotas_;
};

}  // namespace joulesim
