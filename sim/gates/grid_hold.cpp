#include "sim/gates/grid_hold.hpp"

#include <algorithm>
#include <cmath>

namespace joulesim {

GridHold::GridHold(const State& state, const StepSeries& series, Duration max_delay, JobFilter flexible,
                   HoldRecords& records)
    : state_(state),
      series_(series),
      max_delay_(max_delay),
      flexible_(std::move(flexible)),
      records_(records),
      release_(state.jobs.all.size(), Time::min()) {}

void GridHold::on_submit(JobId job) {
  if (!flexible_.admits(job)) return;
  const Time earliest = std::max(state_.now, state_.jobs.request(job).begin);
  release_[job] = best_start(earliest, state_.jobs[job].limit);
  if (release_[job] == earliest) return;
  ++records_.jobs;
  records_.seconds += to_seconds(release_[job] - earliest);
}

Verdict GridHold::judge_job(JobId job) {
  return release_[job] <= state_.now ? Verdict::go()
                                     : Verdict::wait(Cause::hold, "it is held for a better hour", release_[job]);
}

// The integral is linear in the start until either end of the job meets a step, so only such starts can be best.
Time GridHold::best_start(Time earliest, Duration length) const {
  const Time latest = std::min(earliest + max_delay_, series_.end() - length);
  if (latest <= earliest) return earliest;
  Time best = earliest;
  double least = series_.integral(earliest, earliest + length);
  for (Time start = earliest; start < latest;) {
    start = std::min({latest, series_.next_change(start), series_.next_change(start + length) - length});
    const double sum = series_.integral(start, start + length);
    if (sum < least - 1e-9 * std::abs(least)) {  // Not for a rounding error.
      best = start;
      least = sum;
    }
  }
  return best;
}

}  // namespace joulesim
