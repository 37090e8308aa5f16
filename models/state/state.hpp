// The simulated cluster at one instant. Everyone may read it; only sim/ changes it.
#pragma once

#include <cstdint>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/energy/tag_book.hpp"
#include "models/job.hpp"
#include "models/state/run.hpp"
#include "models/state/timeline.hpp"
#include "models/state/vacancy.hpp"

namespace joulesim {

struct State {
  State(const Cluster& hardware, const JobList& workload, const TagBook& known, Duration between_passes = {},
        TimeZone local = {}, std::uint64_t chance = 1)
      : cluster(hardware),
        jobs(workload),
        tags(known),
        now(workload.all.empty() ? Time{} : workload.all.front().submit),
        hosts(hardware.hosts().size()),
        vacancy(hardware),
        runs(workload.all.size()),
        cycle(between_passes),
        zone(std::move(local)),
        seed(chance) {
    for (const Pool& pool : cluster.pools()) {
      if (!pool.cloud) resting_power += pool.resting_power() * pool.count;
    }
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
  Watts resting_power;  // Of the site's hosts without their jobs. One that a job could wake counts as idle at least.
  Watts passing_power;  // The part of that which will go: what hosts draw above idle.
  Vacancy vacancy;
  Runs runs;
  Timeline timeline;
  IdVector<JobId, Duration> estimates;  // Empty when they are the limits.
  Duration cycle;                       // The time between scheduling passes. Zero for a pass at every event.
  TimeZone zone;
  std::uint64_t seed;
};

// Also those that are staged or preempted there. In order of job.
std::vector<const Run*> runs_on(const State& state, HostRange hosts);
// For a preempted run: true if all that it held is free again.
bool can_return(const State& state, const Run& run);

}  // namespace joulesim
