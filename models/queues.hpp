// A site's queues, the queues that each job may use, and the quotas on running jobs.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "models/job_filter.hpp"

namespace joulesim {

struct Queue {
  std::string name;
  std::int32_t priority = 0;
  HostSetId hosts;
  std::vector<std::string> preempts;
  bool preempts_by_requeue = false;
  // The remaining fields limit which jobs the queue admits.
  OwnerPatterns owners;
  Duration max_runtime = Duration::max();
  std::int32_t min_cores = 1;
  std::int32_t max_cores = most_cores_in_a_job;
};

// The queues that admit a job.
struct Route {
  struct Choice {
    Name queue;
    HostSetId hosts;
  };

  std::vector<Choice> choices;  // In the order in which they are tried. Empty: the queue that the job names.
  std::string obstacle;         // If no queue admits the job, the reason for rejecting it.
};

// The jobs, cores and GPUs that count against a quota.
struct Load {
  static constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

  std::int64_t jobs = 0;
  std::int64_t cores = 0;
  std::int64_t gpus = 0;

  Load operator+(const Load& other) const { return {jobs + other.jobs, cores + other.cores, gpus + other.gpus}; }
  Load operator-(const Load& other) const { return {jobs - other.jobs, cores - other.cores, gpus - other.gpus}; }
  [[nodiscard]] bool holds(const Load& other) const {
    return other.jobs <= jobs && other.cores <= cores && other.gpus <= gpus;
  }
};

struct Quota {
  std::string name;
  OwnerPatterns owners;
  std::vector<Name Owner::*> per;  // Jobs whose owners agree in these fields share one limit of `most`.
  Load most{Load::unlimited, Load::unlimited, Load::unlimited};
};

struct PreemptionRule {
  Name queue;
  std::vector<Name> victims;
  bool requeues = false;
};

struct QueueRules {
  IdVector<RouteId, Route> routes{Route{}};
  std::vector<Quota> quotas;
  std::vector<PreemptionRule> preemptions;

  [[nodiscard]] bool has_rules() const { return routes.size() > 1 || !quotas.empty(); }
};

}  // namespace joulesim
