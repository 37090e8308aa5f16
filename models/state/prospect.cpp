#include "models/state/prospect.hpp"

namespace joulesim {

Prospect::Prospect(const State& state, JobId job, WakeClass last)
    : state_(state), demand_(state.jobs.request(job), state.cluster), last_(last), supply_(demand_, state.now) {
  const auto count = [&](HostId host) {
    supply_.add(state.cluster.pool_of(host), supply_of(host));
    return false;
  };
  state.free_resources.visit_open(demand_.smallest_share(), count, last);
}

const HostResources& Prospect::free(HostId host) const {
  const auto found = changed_.find(host);
  return found != changed_.end() ? found->second : state_.free_resources.free(host);
}

Supply Prospect::supply_of(HostId host) const {
  return demand_.may_use(host) ? demand_.supply(free(host), state_.cluster.pool_of(host)) : Supply{};
}

void Prospect::look_ahead_to(Time time) {
  for (const auto& [end, step] : state_.timeline.steps()) {
    if (end > time) break;
    for (const RunningJob* run : step.running) without(*run);
  }
}

void Prospect::change(const RunningJob& run, HostResources& (HostResources::*edit)(const HostResources&)) {
  for (const AllocationChunk& chunk : run.allocation) {
    for (const HostId host : chunk.hosts) {
      const Supply before = supply_of(host);
      (changed_.try_emplace(host, state_.free_resources.free(host)).first->second.*edit)(chunk.held);
      if (state_.free_resources.wake_class(host) <= last_) supply_.add(chunk.pool, supply_of(host) - before);
    }
  }
}

}  // namespace joulesim
