// The simulated cluster at one instant. Everyone may read it; only sim/ changes it.
#pragma once

#include <cstdint>

#include "models/cluster/cluster.hpp"
#include "models/energy/tag_book.hpp"
#include "models/job.hpp"
#include "models/state/run.hpp"
#include "models/state/timeline.hpp"
#include "models/state/vacancy.hpp"

namespace joulesim {

struct HostState {
  enum class Mode : std::uint8_t {
    open,        // On, and takes jobs.
    closed,      // On, and only finishes the jobs that it has.
    asleep,      // Runs nothing, and draws `power`.
    transition,  // Likewise, on its way down or up.
  };

  Mode mode = Mode::open;
  Watts power;

  [[nodiscard]] bool is_on() const { return mode == Mode::open || mode == Mode::closed; }
  [[nodiscard]] Watts resting_power(const Pool& pool) const { return is_on() ? pool.resting_power() : power; }
};

struct State {
  State(const Cluster& hardware, const JobList& workload, const TagBook& known, Duration between_passes = {})
      : cluster(hardware),
        jobs(workload),
        tags(known),
        now(workload.all.empty() ? Time{} : workload.all.front().submit),
        hosts(hardware.hosts().size()),
        vacancy(hardware),
        runs(workload.all.size()),
        cycle(between_passes) {
    for (const Pool& pool : cluster.pools()) resting_power += pool.resting_power() * pool.count;
  }

  // The run time that the scheduler expects of a job that was submitted. No more than its limit.
  [[nodiscard]] Duration estimate(JobId job) const { return estimates.empty() ? jobs[job].limit : estimates[job]; }
  // True when a scheduler has no ground to treat the two differently, but for their order.
  [[nodiscard]] bool alike(JobId a, JobId b) const { return jobs.alike(a, b) && estimate(a) == estimate(b); }

  const Cluster& cluster;
  const JobList& jobs;
  const TagBook& tags;
  Time now;
  IdVector<HostId, HostState> hosts;
  Watts resting_power;  // Of all hosts in their present states, without what jobs add.
  Vacancy vacancy;
  Runs runs;
  Timeline timeline;
  IdVector<JobId, Duration> estimates;  // Empty when they are the limits.
  Duration cycle;                       // The time between scheduling passes. Zero for a pass at every event.
};

}  // namespace joulesim
