// The simulated cluster at one instant. Everyone may read it; only sim/ changes it.
#pragma once

#include <cstdint>

#include "models/cluster/cluster.hpp"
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
};

struct State {
  State(const Cluster& hardware, const JobList& workload)
      : cluster(hardware),
        jobs(workload),
        now(workload.all.empty() ? Time{} : workload.all.front().submit),
        hosts(hardware.hosts().size()),
        vacancy(hardware),
        runs(workload.all.size()) {}

  const Cluster& cluster;
  const JobList& jobs;
  Time now;
  IdVector<HostId, HostState> hosts;
  Vacancy vacancy;
  Runs runs;
  Timeline timeline;
};

}  // namespace joulesim
