#include "sim/stints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <span>

#include "models/text/error.hpp"

namespace joulesim {
namespace {

double mean_khz(const Allocation& allocation) {
  std::int64_t sum = 0;
  std::int64_t cores = 0;
  for (const Slice& slice : allocation) {
    const std::int64_t here = std::int64_t{slice.cores} * slice.hosts.size();
    sum += here * std::max(slice.level.frequency, slice.use.lifted).value;
    cores += here;
  }
  return static_cast<double>(sum) / static_cast<double>(cores);
}

// A stint has power and a place in the ledger only while this holds.
bool is_on_its_hosts(const Run& run) { return !run.staged && !run.is_stopped_by(Stop::preempted); }

template <class Value>
void prefetch(const Value& value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  __builtin_prefetch(&bytes.front());
  __builtin_prefetch(&bytes.back());
}

}  // namespace

void Stints::begin(const Run& run) {
  Progress& progress = progress_.grow_to(run.slot);
  progress.work_left = static_cast<double>(speed_.recorded(run.job).runtime.count());
  progress.limit_left = static_cast<double>(state_.jobs[run.job].limit.count());
  progress.estimate_left = static_cast<double>(state_.estimate(run.job).count());
  progress.corrections = 0;
  progress.terms = {};
}

void Stints::open(Run& run) {
  Progress& progress = progress_[run.slot];
  const auto date = [&](double left, double stretch) {
    return run.stops != 0 ? never : progress.since + stretched(left, stretch) + progress.delay;
  };
  progress.since = run.staged ? run.start : state_.now;
  progress.stretch =
      speed_.stretch(run.job, run.allocation) / (progress.terms.pace * progress.terms.pace_beside_neighbours);
  run.pace = run.suspended ? 0 : 1 / progress.stretch;
  progress.delay = delay_of(run);
  progress.end = date(progress.work_left, progress.stretch);
  run.deadline = speed_.limit_stretches(run.job)
                     ? date(progress.limit_left, speed_.limit_stretch(run.job, progress.stretch))
                     : run.start + state_.jobs[run.job].limit;
  run.expected_end = expected_end(run);
  if (const Time stop = run.staged ? run.start : std::min(progress.end, run.deadline); stop != never) {
    if (stop > latest_time) {
      throw InputError("", fmt::format("job {} would end after the year 9998", state_.jobs[run.job].id),
                       "Check the trace's run times and the hosts' speed.");
    }
    ends_.push_back({stop, run.job, run.slot, progress.edition});
    std::ranges::push_heap(ends_, std::greater{});
  }
  if (!run.is_stopped_by(Stop::preempted)) state_.timeline.add(run);
  if (is_on_its_hosts(run)) ledger_.open_stint(state_.now, run);
}

void Stints::close(Run& run, JobRecord& record) {
  Progress& progress = progress_[run.slot];
  ++progress.edition;
  if (!run.is_stopped_by(Stop::preempted)) state_.timeline.remove(run);
  if (is_on_its_hosts(run)) record.energy += ledger_.close_stint(progress.since, state_.now, run);
  if (run.suspended) return;

  const Duration elapsed = state_.now - progress.since;
  const Time computed = progress.delay > Duration{} ? progress.terms.earliest_end - progress.delay : never;
  if (computed < state_.now) run.computed = std::min(run.computed, computed);
  const auto passed = static_cast<double>((std::min(state_.now, computed) - progress.since).count());
  progress.work_left = std::max(0.0, progress.work_left - passed / progress.stretch);
  progress.limit_left = std::max(0.0, progress.limit_left - passed / speed_.limit_stretch(run.job, progress.stretch));
  progress.estimate_left -= passed / std::max(1.0, progress.stretch);
  record.busy += elapsed;
  const double weight =
      record.busy == elapsed ? 1 : static_cast<double>(elapsed.count()) / static_cast<double>(record.busy.count());
  record.mean_khz += (mean_khz(run.allocation) - record.mean_khz) * weight;
}

Run& Stints::take_next() {
  Run& run = state_.runs[ends_.front().slot];
  drop_next();
  return run;
}

void Stints::drop_next() {
  std::ranges::pop_heap(ends_, std::greater{});
  ends_.pop_back();
  constexpr std::size_t runs_in_cache = 2000;
  if (ends_.size() < runs_in_cache) return;
  // What the next ends will need has long left the processor's caches.
  const Allocation& allocation = state_.runs[ends_.front().slot].allocation;
  prefetch(allocation.front());
  prefetch(allocation.back());
  for (const End& end : std::span(ends_).subspan(1, 2)) {
    prefetch(progress_[end.slot]);
    prefetch(state_.runs[end.slot]);
    prefetch(state_.jobs[end.job]);
  }
}

void Stints::correct_estimates() {
  if (estimator_.goes_by_limits()) return;
  std::vector<RunSlot> outlived;
  for (const auto& [end, step] : state_.timeline.steps()) {
    if (end > state_.now) break;
    for (const Run* run : step.runs) outlived.push_back(run->slot);
  }
  for (const RunSlot slot : outlived) {
    Run& run = state_.runs[slot];
    state_.timeline.remove(run);
    while (run.expected_end <= state_.now && run.expected_end < run.deadline) {
      progress_[slot].estimate_left += static_cast<double>(Estimator::extension(progress_[slot].corrections++).count());
      run.expected_end = expected_end(run);
    }
    state_.timeline.add(run);
  }
}

Duration Stints::delay_of(const Run& run) const {
  const Progress& progress = progress_[run.slot];
  if (progress.terms.earliest_end <= state_.now) return {};
  Duration computing = stretched(progress.work_left, progress.stretch);
  if (speed_.limit_stretches(run.job))
    computing = std::min(computing, stretched(progress.limit_left, speed_.limit_stretch(run.job, progress.stretch)));
  return std::max(Duration{}, progress.terms.earliest_end - state_.now - computing);
}

Time Stints::expected_end(const Run& run) const {
  if (estimator_.goes_by_limits() || run.stops != 0) return run.deadline;
  const Progress& progress = progress_[run.slot];
  return std::min(run.deadline,
                  progress.since + progress.delay + stretched(progress.estimate_left, std::max(1.0, progress.stretch)));
}

}  // namespace joulesim
