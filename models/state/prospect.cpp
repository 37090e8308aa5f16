#include "models/state/prospect.hpp"

namespace joulesim {

Prospect::Prospect(const State& state, JobId job, Tier last)
    : state_(state), demand_(state.jobs.request(job), state.cluster), last_(last), supply_(demand_, state.now) {
  const auto count = [&](HostId host) {
    supply_.add(state.cluster.pool_of(host), supply_of(host));
    return false;
  };
  state.vacancy.visit_open(demand_.smallest_share(), count, last);
}

const Portion& Prospect::free(HostId host) const {
  const auto found = changed_.find(host);
  return found != changed_.end() ? found->second : state_.vacancy.free(host);
}

Supply Prospect::supply_of(HostId host) const {
  return demand_.may_use(host) ? demand_.supply(free(host), state_.cluster.pool_of(host)) : Supply{};
}

void Prospect::look_ahead_to(Time time) {
  for (const auto& [end, step] : state_.timeline.steps()) {
    if (end > time) break;
    for (const Run* run : step.runs) without(*run);
  }
}

void Prospect::change(const Run& run, Portion& (Portion::*edit)(const Portion&)) {
  for (const Slice& slice : run.allocation) {
    for (const HostId host : slice.hosts) {
      const Supply before = supply_of(host);
      (changed_.try_emplace(host, state_.vacancy.free(host)).first->second.*edit)(slice.held);
      if (state_.vacancy.tier(host) <= last_) supply_.add(slice.pool, supply_of(host) - before);
    }
  }
}

}  // namespace joulesim
