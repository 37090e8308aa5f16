// Replays a run to explain one job: why it was pending, where it ran, and why at that frequency.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/intra_node_records.hpp"
#include "policies/pending_reason.hpp"
#include "studies/replay/replay.hpp"

namespace joulesim {

struct Explanation {
  // An interval of the job's wait that has a single pending reason. Consecutive intervals leave no gap.
  struct Interval {
    Time from;
    Time to;
    PendingReason pending_reason;
  };

  // A range of adjacent hosts on each of which the job has the same resources.
  struct Place {
    std::string first_host, last_host, pool;
    std::int64_t hosts = 0;
    std::int32_t cores = 0;  // The cores on each host.
    double gpus = 0;
    std::string bound_cores, numa_nodes, bound_gpus;  // Lists such as "0-3,8". Empty unless the job is bound.
  };

  // The frequency at which the job started on one pool.
  struct Speed {
    std::string pool;
    Frequency frequency;
    Frequency default_frequency;
    std::string reason;
    std::string gpu_setting;              // The GPU clock or power cap. Empty if none was set.
    std::vector<Curve::Point> predicted;  // What the job's energy tag predicts for each frequency.
  };

  struct Change {
    Time time;
    std::string text;
  };

  std::int64_t id = 0;
  std::int32_t task = 0;
  std::string name, user, queue, energy_tag;
  std::int32_t cores = 0;
  Time submit;
  Time start = never;
  Time end = never;
  Time expected_start = never;  // Of a job that is still pending, if the backfill policy has planned one.
  std::string state;            // The final state, or "pending" or "running" at the requested instant.
  std::string reason;
  PendingReason pending_reason;  // Of a job that is still pending.
  std::optional<Joules> energy;  // Set only once the job has ended.
  std::vector<Interval> spells;
  std::vector<Place> places;
  PolicyChoice frequency_policy;
  std::vector<Speed> speeds;
  std::vector<Change> changes;  // The suspensions and frequency changes while the job ran.
  TimeLost lost;
  TimeZone zone;
  std::vector<std::string> warnings;

  [[nodiscard]] Duration wait() const { return spells.empty() ? Duration{} : spells.back().to - submit; }
};

// `job` is "ID", "ID.TASK", "ID[TASK]" or "row:N". Without `request.at`, the replay continues until the job ends.
Explanation explain_job(const std::string& job, const ReplayRequest& request);

}  // namespace joulesim
