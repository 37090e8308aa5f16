#include "features/power_cap/throttle.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

namespace joulesim {

Throttle::Throttle(const State& state, const SpeedModel& speed, const FrequencyControl& frequencies,
                   CapRecords& records)
    : state_(state),
      speed_(speed),
      uplift_(state, speed, frequencies),
      records_(records),
      ever_slowed_(state.jobs.all.size()) {
  std::set<Frequency> all;
  for (const Pool& pool : state.cluster.pools()) {
    for (const PState& pstate : pool.pstates) all.insert(pstate.frequency);
  }
  ceilings_.assign(all.begin(), all.end());
  totals_.resize(ceilings_.size());
}

void Throttle::on_start(const RunningJob& run) {
  Allocation on_site;  // Cloud hosts are not under the cap.
  std::ranges::copy_if(run.allocation, std::back_inserter(on_site),
                       [&](const AllocationChunk& chunk) { return !state_.cluster.pool(chunk.pool).cloud; });
  if (on_site.empty()) return;
  Throttled& added = runs_[run.job] = {on_site, std::vector<Watts>(ceilings_.size()), ceilings_.size() - 1};
  for (std::size_t ceiling = 0; ceiling < ceilings_.size(); ++ceiling) {
    for (const AllocationChunk& chunk : on_site) {
      const Watts load =
          uplift_.most_load(run.job, chunk.pool, pstate_under(run.job, chunk, ceiling), ceilings_[ceiling]);
      added.power[ceiling] +=
          dynamic_power(state_.cluster.pool(chunk.pool), chunk, load, speed_.gpus_busy(run.job, chunk)) *
          chunk.hosts.size();
    }
    totals_[ceiling] += added.power[ceiling].value;
  }
  review_soon();
}

void Throttle::on_end(const RunningJob& run) {
  const auto entry = runs_.extract(run.job);
  if (!entry) return;
  const Throttled& ended = entry.mapped();
  for (std::size_t ceiling = 0; ceiling < ceilings_.size(); ++ceiling) {
    totals_[ceiling] = runs_.empty() ? 0 : totals_[ceiling] - ended.power[ceiling].value;
  }
  if (ended.ceiling + 1 < ceilings_.size()) --below_top_;
  review_soon();
}

// Once for all that happens at this instant.
void Throttle::review_soon() {
  if (!std::exchange(review_due_, true)) control_->wake_at(state_.now, *this);
}

void Throttle::on_timer() {
  review_due_ = false;
  const CapSchedule::Span span = records_.schedule.at(state_.now);
  if (span.until != never && std::exchange(next_change_, span.until) != span.until)
    control_->wake_at(span.until, *this);

  const std::size_t top = ceilings_.size() - 1;
  const auto load_under = [&](std::size_t ceiling) {
    return state_.base_power + Watts{static_cast<double>(totals_[ceiling])};
  };
  std::size_t common = top;
  while (common > 0 && !within(load_under(common), span.cap)) --common;
  if (common == top && below_top_ == 0) return;

  Watts load = load_under(common);
  for (auto& [job, run] : runs_) {
    std::size_t own = common;
    const auto extra = [&, &power = run.power](std::size_t ceiling) { return power[ceiling] - power[common]; };
    const std::size_t most = uplift_.is_possible() ? common : top;
    if (own < most && within(load + extra(own + 1), span.cap)) ++own;  // One step, so that the burden stays even.
    while (own < most && extra(own + 1) == extra(own)) ++own;
    load += extra(own);
    apply(job, run, own);
  }
}

const PState& Throttle::pstate_under(JobId job, const AllocationChunk& chosen, std::size_t ceiling) const {
  const Pool& pool = state_.cluster.pool(chosen.pool);
  const PState* pstate = pool.pstate_at(chosen.pstate.frequency);
  Watts load = speed_.full_load(job, chosen.pool, *pstate);
  for (const PState* lower = pstate; lower != pool.pstates.data() && pstate->frequency > ceilings_[ceiling];) {
    const Watts lower_load = speed_.full_load(job, chosen.pool, *--lower);
    if (lower_load >= load) continue;
    pstate = lower;
    load = lower_load;
  }
  return *pstate;
}

void Throttle::apply(JobId job, Throttled& run, std::size_t ceiling) {
  if (ceiling == run.ceiling) return;
  const std::size_t top = ceilings_.size() - 1;
  below_top_ += (ceiling < top ? 1 : 0) - (run.ceiling < top ? 1 : 0);
  if (ceiling < top && std::exchange(ever_slowed_[job], 1) == 0) ++records_.jobs_throttled;
  run.ceiling = ceiling;
  std::optional<PoolId> last;
  for (const AllocationChunk& chunk : run.as_chosen) {
    if (std::exchange(last, chunk.pool) != chunk.pool)
      control_->set_frequency(job, chunk.pool, pstate_under(job, chunk, ceiling).frequency);
  }
}

}  // namespace joulesim
