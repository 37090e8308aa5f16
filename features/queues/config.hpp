// The [queues] and [quotas] tables of a scenario.
#pragma once

#include <optional>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/queues.hpp"
#include "text/calendar.hpp"

namespace joulesim {

class QueueConfig {
 public:
  explicit QueueConfig(const Setting& scenario);

  // Sends each job to the queues that admit it. See route_jobs().
  QueueRules apply(JobList& jobs, Cluster& cluster, const TimeZone& zone, Notes& notes) const;

 private:
  std::vector<Queue> queues_;
  std::vector<std::optional<Setting>> hosts_;  // Each queue's `hosts`, unresolved: hosts may yet be inferred.
  std::optional<Setting> exports_;
  std::vector<Quota> quotas_;
  std::vector<Setting> quota_tables_;  // For their hosts and times, which depend on the trace.
};

}  // namespace joulesim
