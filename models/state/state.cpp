#include "models/state/state.hpp"

#include <algorithm>

namespace joulesim {

std::vector<const Run*> runs_on(const State& state, HostRange hosts) {
  std::vector<const Run*> found;
  bool any = false;
  for (const HostId host : hosts) any = any || !state.vacancy.is_idle(host);
  if (!any) return found;
  const auto overlaps = [&](const Slice& slice) {
    return slice.hosts.first < hosts.last && hosts.first < slice.hosts.last;
  };
  state.runs.for_each([&](const Run& run) {
    if (std::ranges::any_of(run.allocation, overlaps)) found.push_back(&run);
  });
  std::ranges::sort(found, {}, &Run::job);
  return found;
}

bool can_return(const State& state, const Run& run) {
  for (const Slice& slice : run.allocation) {
    for (const HostId host : slice.hosts) {
      if (!state.hosts[host].is_on() || !state.vacancy.free(host).holds(slice.held)) return false;
    }
  }
  return true;
}

}  // namespace joulesim
