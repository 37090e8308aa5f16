#include "policies/outside/checked.hpp"

#include <fmt/format.h>

#include <vector>

namespace joulesim {

void require_known(const State& state, JobId job) {
  if (job.value < state.jobs.all.size()) return;
  throw Misconduct({}, fmt::format("named JobId {}, which does not exist", job.value),
                   "A JobId is a job's place in submit order, and not its number.");
}

void require_frequency(const Pool& pool, Frequency frequency) {
  if (pool.level_at(frequency) != nullptr) return;
  std::vector<double> known(pool.levels.size());
  std::ranges::transform(pool.levels, known.begin(), to_ghz, &Level::frequency);
  throw Misconduct({}, fmt::format("chose {} GHz, which pool {} lacks", to_ghz(frequency), pool.name),
                   fmt::format("Choose one of {}.", fmt::join(known, ", ")));
}

void require_later(const State& state, Time time) {
  if (time <= state.now)
    throw Misconduct({}, "asked to be called again, but not at a later time", "Add to the time now.");
  if (time > latest_time && time != never)
    throw Misconduct({}, "asked to be called again after the year 9998", "Give an earlier time.");
}

void require_free(const State& state, const Allocation& allocation) {
  for (const Slice& slice : allocation) {
    for (const HostId host : slice.hosts) {
      if (state.vacancy.free(host).holds(slice.held)) continue;
      throw Misconduct({}, fmt::format("would overbook host {}", state.cluster.host_name(host)),
                       "Give a job no more cores, memory and GPUs than are free.");
    }
  }
}

}  // namespace joulesim
