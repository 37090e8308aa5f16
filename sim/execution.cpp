#include "sim/execution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "models/text/error.hpp"

namespace joulesim {
namespace {

double mean_khz(const Allocation& allocation) {
  std::int64_t sum = 0;
  std::int64_t cores = 0;
  for (const Slice& slice : allocation) {
    const std::int64_t here = std::int64_t{slice.cores} * slice.hosts.size();
    sum += here * slice.level.frequency.value;
    cores += here;
  }
  return static_cast<double>(sum) / static_cast<double>(cores);
}

bool uses(const Run& run, HostId host) {
  return std::ranges::any_of(run.allocation,
                             [&](const Slice& slice) { return slice.hosts.first <= host && host < slice.hosts.last; });
}

}  // namespace

Execution::Execution(State& state, const SpeedModel& speed, Estimator estimator, const Audience& audience,
                     std::optional<Duration> bin)
    : state_(state),
      speed_(speed),
      estimator_(std::move(estimator)),
      audience_(audience),
      ledger_(state.cluster, state.now, bin) {
  records_.first_submit = state.now;
  records_.jobs.reserve(state.jobs.all.size());
  records_.allocations.reserve(state.jobs.all.size());
}

bool Execution::is_pending(JobId job) const {
  const JobRecord& record = records_.jobs[job];
  return record.start == never && record.reason == Name{};
}

Time Execution::next_end() {
  while (!ends_.empty() && ends_.top().edition != progress_[ends_.top().slot].edition) ends_.pop();
  return ends_.empty() ? never : ends_.top().time;
}

void Execution::submit(JobId job) {
  records_.jobs.add({.limit = state_.jobs[job].limit});
  if (!estimator_.goes_by_limits()) state_.estimates.add(estimator_.estimate(job));
  count_pending(1);
  audience_.tell(&Listener::on_submit, job);
}

void Execution::turn_away(JobId job, JobState state, std::string_view reason) {
  records_.jobs[job].state = state;
  records_.jobs[job].reason = records_.reasons.intern(reason);
  count_pending(-1);
}

void Execution::start(const Offer& offer) {
  Run& run = state_.runs.add(offer.job);
  run.start = state_.now;
  run.queue = offer.queue;
  run.cpu_load = speed_.cpu_load(run.job);
  run.allocation = offer.allocation;
  state_.vacancy.take(run.allocation);

  JobRecord& record = records_.jobs[run.job];
  record.start = state_.now;
  record.queue = offer.queue;
  record.hosts = static_cast<std::uint32_t>(hosts_used(run.allocation));
  for (const Slice& slice : run.allocation) {
    records_.allocations.push_back({run.job, slice.hosts, slice.cores, record.attempts, slice.level.frequency});
  }
  ++record.attempts;

  if (progress_.size() <= run.slot.value) progress_.emplace_back();
  Progress& progress = progress_[run.slot];
  progress.work_left = static_cast<double>(speed_.recorded(run.job).runtime.count());
  progress.limit_left = static_cast<double>(state_.jobs[run.job].limit.count());
  progress.estimate_left = static_cast<double>(state_.estimate(run.job).count());
  progress.corrections = 0;
  progress.pace = 1;
  open_stint(run);
  count_pending(-1);
  audience_.tell(&Listener::on_start, run);
}

void Execution::end_due_runs() {
  while (next_end() == state_.now) {
    Run& run = state_.runs[ends_.top().slot];
    ends_.pop();
    run.completed = progress_[run.slot].end <= state_.now;
    estimator_.learn_from(run.job);
    if (run.completed) {
      conclude(run, JobState::done, {});
    } else {
      conclude(run, JobState::killed, "reached its limit");
    }
  }
}

void Execution::correct_estimates() {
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

void Execution::set_frequency(JobId job, PoolId pool, Frequency frequency) {
  const Level* level = state_.cluster.pool(pool).level_at(frequency);
  if (level == nullptr) throw std::logic_error("a process set a frequency that the pool lacks");
  change(job, [&](Run& run) {
    for (Slice& slice : run.allocation) {
      if (slice.pool != pool) continue;
      slice.level = *level;
      slice.dynamic = speed_.power(job, slice, *level);
    }
  });
}

void Execution::set_pace(JobId job, double pace) {
  if (!(pace > 0)) throw std::logic_error("a process set a pace that is not positive");
  change(job, [&](Run& run) { progress_[run.slot].pace = pace; });
}

void Execution::set_suspended(JobId job, bool suspended) {
  change(job, [&](Run& run) { run.suspended = suspended; });
}

void Execution::stop(JobId job, JobState state, std::string_view reason) {
  if (const Run* run = state_.runs.find(job)) conclude(*run, state, reason);
}

bool Execution::requeue(JobId job) {
  const Run* run = state_.runs.find(job);
  if (run == nullptr) return false;
  release(*run);
  records_.jobs[job].start = never;
  records_.steady = false;
  count_pending(1);
  audience_.tell(&Listener::on_end, *run);
  return true;
}

void Execution::set_host_state(HostId host, HostState state) {
  const bool busy = state_.vacancy.free(host) != state_.cluster.capacity(state_.cluster.pool_of(host));
  if (busy && !state.is_on()) {
    std::vector<JobId> lost;
    for (const auto& [end, step] : state_.timeline.steps()) {
      for (const Run* run : step.runs) {
        if (uses(*run, host)) lost.push_back(run->job);
      }
    }
    for (const JobId job : lost) stop(job, JobState::killed, "lost its host");
  }
  const Pool& pool = state_.cluster.pool(state_.cluster.pool_of(host));
  state_.resting_power += state.resting_power(pool) - state_.hosts[host].resting_power(pool);
  state_.hosts[host] = state;
  state_.vacancy.set_open(host, state.mode == HostState::Mode::open);
  ledger_.set_host(state_.now, host, state);
  records_.steady = false;
  audience_.tell(&Listener::on_host_change, host);
}

Records Execution::finish() {
  ledger_.finish(records_);
  return std::move(records_);
}

Time Execution::expected_end(const Run& run) const {
  if (estimator_.goes_by_limits() || run.suspended) return run.deadline;
  const Progress& progress = progress_[run.slot];
  return std::min(run.deadline, progress.since + stretched(progress.estimate_left, std::max(1.0, progress.stretch)));
}

// Dates the run's end and deadline by its present pace.
void Execution::open_stint(Run& run) {
  Progress& progress = progress_[run.slot];
  const auto date = [&](double left, double stretch) {
    return run.suspended ? never : state_.now + stretched(left, stretch);
  };
  progress.since = state_.now;
  progress.stretch = speed_.stretch(run.job, run.allocation) / progress.pace;
  progress.end = date(progress.work_left, progress.stretch);
  run.deadline = speed_.limit_stretches(run.job)
                     ? date(progress.limit_left, speed_.limit_stretch(run.job, progress.stretch))
                     : run.start + state_.jobs[run.job].limit;
  run.expected_end = expected_end(run);
  if (const Time stop = std::min(progress.end, run.deadline); stop != never) {
    if (stop > latest_time) {
      throw InputError("", fmt::format("job {} would end after the year 9998", state_.jobs[run.job].id),
                       "Check the trace's run times and the hosts' speed.");
    }
    ends_.push({stop, run.job, run.slot, progress.edition});
  }
  state_.timeline.add(run);
  ledger_.open_stint(state_.now, run);
}

// Books the work and energy since the stint opened.
void Execution::close_stint(const Run& run) {
  Progress& progress = progress_[run.slot];
  JobRecord& record = records_.jobs[run.job];
  ++progress.edition;
  state_.timeline.remove(run);
  record.energy += ledger_.close_stint(progress.since, state_.now, run);
  if (run.suspended) return;

  const Duration elapsed = state_.now - progress.since;
  const auto passed = static_cast<double>(elapsed.count());
  progress.work_left = std::max(0.0, progress.work_left - passed / progress.stretch);
  progress.limit_left = std::max(0.0, progress.limit_left - passed / speed_.limit_stretch(run.job, progress.stretch));
  progress.estimate_left -= passed / std::max(1.0, progress.stretch);
  record.busy += elapsed;
  const double weight = record.busy == elapsed ? 1 : passed / static_cast<double>(record.busy.count());
  record.mean_khz += (mean_khz(run.allocation) - record.mean_khz) * weight;
}

void Execution::change(JobId job, const std::function<void(Run&)>& edit) {
  const Run* found = state_.runs.find(job);
  if (found == nullptr) return;
  Run& run = state_.runs[found->slot];
  close_stint(run);
  edit(run);
  open_stint(run);
  records_.steady = false;
  audience_.tell(&Listener::on_pace_change, run);
}

void Execution::release(const Run& run) {
  close_stint(run);
  state_.vacancy.release(run.allocation);
  state_.runs.remove(run);
}

void Execution::conclude(const Run& run, JobState state, std::string_view reason) {
  release(run);
  JobRecord& record = records_.jobs[run.job];
  record.end = state_.now;
  record.limit = run.deadline != never ? run.deadline - run.start : std::max(record.limit, state_.now - run.start);
  record.state = state;
  record.reason = records_.reasons.intern(reason);
  audience_.tell(&Listener::on_end, run);
}

void Execution::count_pending(std::int32_t change) {
  pending_ += change;
  ledger_.count_pending(state_.now, change);
}

}  // namespace joulesim
