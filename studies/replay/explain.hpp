// One job's story, from a replay: why it waited, where it ran, and why at that frequency.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/inside_records.hpp"
#include "sim/hindrance.hpp"
#include "studies/replay/replay.hpp"

namespace joulesim {

struct Explanation {
  // A stretch of its wait. They follow each other without a gap.
  struct Spell {
    Time from;
    Time to;
    Hindrance hindrance;
  };

  // Neighbouring hosts with the same share.
  struct Place {
    std::string first_host, last_host, pool;
    std::int64_t hosts = 0;
    std::int32_t cores = 0;  // On each.
    double gpus = 0;
    std::string bound_cores, numa_nodes, bound_gpus;  // Lists, for a bound job.
  };

  // The frequency with which it started on one pool.
  struct Speed {
    std::string pool;
    Frequency frequency;
    Frequency default_frequency;
    std::string reason;
    std::string gpu_setting;              // Empty for none.
    std::vector<Curve::Point> predicted;  // By its tag.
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
  std::string state;  // Also "pending" or "running", at the instant that was asked for.
  std::string reason;
  std::optional<Joules> energy;  // Once it is over.
  std::vector<Spell> spells;
  std::vector<Place> places;
  PolicyChoice frequency_policy;
  std::vector<Speed> speeds;
  std::vector<Change> changes;  // While it ran.
  TimeLost lost;
  TimeZone zone;
  std::vector<std::string> warnings;

  [[nodiscard]] Duration wait() const { return spells.empty() ? Duration{} : spells.back().to - submit; }
};

// `job` is "ID", "ID.TASK", "ID[TASK]" or "row:N". Without `at`, it is followed to its end.
Explanation explain_job(const std::string& job, const ReplayRequest& request);

}  // namespace joulesim
