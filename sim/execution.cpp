#include "sim/execution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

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

constexpr std::int32_t most_attempts = 1000;

// A stint has power and a place in the ledger only while this holds.
bool is_on_its_hosts(const Run& run) { return !run.staged && !run.is_stopped_by(Stop::preempted); }

bool are_awake(const State& state, const Allocation& allocation) {
  if (!state.vacancy.has_dormant_hosts()) return true;
  for (const Slice& slice : allocation) {
    for (const HostId host : slice.hosts) {
      if (!state.hosts[host].is_on()) return false;
    }
  }
  return true;
}

// A host that could be back at any time counts as idle at least.
Watts counted_power(const Pool& pool, const HostState& state) {
  const bool is_gone = state.closures.has(Closure::absent) ||
                       (pool.cloud && state.power_state == PowerState::off && state.dormant != Tier::waking);
  const bool may_return = !is_gone && (state.dormant != Tier::none || state.closures.any());
  return may_return ? std::max(pool.resting_power(), resting_power(pool, state)) : resting_power(pool, state);
}

}  // namespace

Execution::Execution(State& state, const SpeedModel& speed, Estimator estimator, const Audience& audience,
                     std::optional<Duration> bin)
    : state_(state),
      speed_(speed),
      estimator_(std::move(estimator)),
      audience_(audience),
      ledger_(state.cluster, state.jobs.all.size(), state.now, bin) {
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
  if (state_.cluster.binds_jobs()) records_.cores.add(state_.jobs.request(job).cores);
  if (!estimator_.goes_by_limits()) state_.estimates.add(estimator_.estimate(job));
  count_pending(1);
  audience_.tell(&Listener::on_submit, job);
}

void Execution::turn_away(JobId job, JobState state, std::string_view reason) {
  record_fate(job, state, reason, speed_.recorded(job).runtime);
  count_pending(-1);
  audience_.tell(&Listener::on_over, job);
}

void Execution::record_fate(JobId job, JobState state, std::string_view reason, Duration left) {
  if (state != JobState::done) records_.core_seconds_undone += to_seconds(left) * state_.jobs.request(job).cores;
  records_.jobs[job].state = state;
  records_.jobs[job].reason = records_.reasons.intern(reason);
}

void Execution::start(const Offer& offer) {
  Run& run = state_.runs.add(offer.job);
  run.start = offer.ready;
  run.queue = offer.queue;
  run.cpu_load = speed_.cpu_load(run.job, offer.allocation);
  run.allocation = offer.allocation;
  run.suspended = run.staged = !are_awake(state_, run.allocation);
  state_.vacancy.take(run.allocation);

  if (progress_.size() <= run.slot.value) progress_.emplace_back();
  Progress& progress = progress_[run.slot];
  progress.work_left = static_cast<double>(speed_.recorded(run.job).runtime.count());
  progress.limit_left = static_cast<double>(state_.jobs[run.job].limit.count());
  progress.estimate_left = static_cast<double>(state_.estimate(run.job).count());
  progress.corrections = 0;
  progress.pace = progress.pace_beside_neighbours = 1;
  progress.earliest_end = Time::min();
  progress.given = state_.now;
  if (run.staged) {
    ++staged_;
    open_stint(run);
  } else {
    launch(run);
  }
  audience_.tell(&Listener::on_start, run);
}

void Execution::launch(Run& run) {
  JobRecord& record = records_.jobs[run.job];
  record.start = state_.now;
  record.queue = run.queue;
  record.hosts = static_cast<std::uint32_t>(hosts_used(run.allocation));
  record_allocation(run);
  ++record.attempts;
  progress_[run.slot].energy_before = record.energy;
  progress_[run.slot].busy_before = record.busy;
  open_stint(run);
  count_pending(-1);
}

void Execution::launch_due_runs() {
  for (const JobId job : due_) {
    const Run* found = state_.runs.find(job);
    if (found == nullptr) continue;
    Run& run = state_.runs[found->slot];
    close_stint(run);
    run.start = state_.now;
    for (const Slice& slice : run.allocation) {
      for (const HostId host : slice.hosts) run.start = std::max(run.start, state_.hosts[host].ready(state_.now));
    }
    if (run.start > state_.now) {
      open_stint(run);
    } else {
      run.suspended = run.staged = false;
      --staged_;
      records_.upsets.boot_waits.resize(state_.jobs.all.size());
      records_.upsets.boot_waits[job] += state_.now - progress_[run.slot].given;
      launch(run);
      audience_.tell(&Listener::on_launch, run);
    }
    audience_.tell(&Listener::on_pace_change, run);
  }
  due_.clear();
}

void Execution::record_allocation(const Run& run) {
  std::vector<AllocationRecord>& rows = records_.allocations;
  const Slice* last = nullptr;
  for (const Slice& slice : run.allocation) {
    if (last != nullptr && last->hosts.last == slice.hosts.first && last->pool == slice.pool &&
        last->cores == slice.cores) {
      rows.back().hosts.last = slice.hosts.last;
    } else {
      rows.push_back({run.job, slice.hosts, slice.cores, records_.jobs[run.job].attempts, slice.level.frequency});
    }
    last = &slice;
  }
  if (!records_.cores.empty()) records_.cores[run.job] = static_cast<std::int32_t>(cores_computing(run.allocation));
}

void Execution::end_due_runs() {
  while (next_end() == state_.now) {
    Run& run = state_.runs[ends_.top().slot];
    ends_.pop();
    if (run.staged) {
      due_.push_back(run.job);
      continue;
    }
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
      slice.use = speed_.use_alone(job, slice);
    }
  });
}

void Execution::set_pace(JobId job, double pace) {
  if (!(pace > 0)) throw std::logic_error("a process set a pace that is not positive");
  change(job, [&](Run& run) { progress_[run.slot].pace = pace; });
}

void Execution::set_conditions(JobId job, const Conditions& conditions) {
  if (!(conditions.pace > 0)) throw std::logic_error("a process set a pace that is not positive");
  change(job, [&](Run& run) {
    progress_[run.slot].pace_beside_neighbours = conditions.pace;
    for (std::size_t slice = 0; slice < conditions.uses.size(); ++slice)
      run.allocation.at(slice).use = conditions.uses[slice];
  });
}

void Execution::set_earliest_end(JobId job, Time time) {
  change(job, [&](Run& run) { progress_[run.slot].earliest_end = time; });
}

void Execution::set_stopped(JobId job, Stop cause, bool stopped) {
  const Run* found = state_.runs.find(job);
  if (found == nullptr || found->staged || found->is_stopped_by(cause) == stopped) return;
  if (cause == Stop::preempted && !stopped && !can_return(state_, *found)) return;
  change(job, [&](Run& run) {
    run.stops ^= static_cast<std::uint8_t>(cause);
    run.suspended = run.stops != 0;
    if (cause != Stop::preempted) return;
    state_.vacancy.count_displaced(run.allocation, stopped ? 1 : -1);
    (state_.vacancy.*(stopped ? &Vacancy::release : &Vacancy::take))(run.allocation);
  });
}

void Execution::stop(JobId job, JobState state, std::string_view reason) {
  if (const Run* run = state_.runs.find(job)) conclude(*run, state, reason);
}

void Execution::lose(JobId job, std::string_view reason) {
  const Run* run = state_.runs.find(job);
  if (run == nullptr) return;
  conclude(*run, JobState::killed, reason);
  book_waste(*run);
  ++records_.upsets.jobs_lost;
}

// A staged job has lost nothing but time.
bool Execution::requeue(JobId job) {
  const Run* run = state_.runs.find(job);
  if (run == nullptr) return false;
  if (!run->staged && records_.jobs[job].attempts >= most_attempts) {
    lose(job, "was started 1,000 times");
    return false;
  }
  if (run->staged && ++false_starts_[job] >= most_attempts) {
    stop(job, JobState::unfinished, "its hosts were never all up and open at once");
    return false;
  }
  release(*run);
  if (!run->staged) {
    book_waste(*run);
    ++records_.upsets.requeues;
    records_.jobs[job].start = never;
    records_.steady = false;
    count_pending(1);
  }
  audience_.tell(&Listener::on_end, *run);
  return true;
}

void Execution::book_waste(const Run& run) {
  if (run.staged) return;
  const JobRecord& record = records_.jobs[run.job];
  const Progress& progress = progress_[run.slot];
  UpsetRecords& upsets = records_.upsets;
  upsets.wasted.resize(state_.jobs.all.size());
  upsets.wasted[run.job] += record.energy - progress.energy_before;
  upsets.wasted_core_seconds +=
      to_seconds(record.busy - progress.busy_before) * static_cast<double>(cores_computing(run.allocation));
}

void Execution::set_host_state(HostRange hosts, const HostState& state) {
  if (!state.is_on() && state.dormant == Tier::none) {
    for (const Run* run : runs_on(state_, hosts)) {
      if (!run->staged) lose(run->job, "lost its host");
    }
  }
  const Pool& pool = state_.cluster.pool(state_.cluster.pool_of(hosts.first));
  bool shows = false;
  for (const HostId host : hosts) {
    const HostState before = std::exchange(state_.hosts[host], state);
    state_.resting_power += counted_power(pool, state) - counted_power(pool, before);
    shows = shows || before.mode != state.mode || before.power != state.power ||
            before.power_state != state.power_state || before.closures != state.closures;
  }
  state_.vacancy.set_tier(hosts, state.tier());
  if (shows) {
    const HostStateRecord row{state_.now,        hosts,         resting_power(pool, state), state.mode,
                              state.power_state, state.closures};
    records_.host_states.push_back(row);
    ledger_.set_hosts(row);
  }
  audience_.tell(&Listener::on_host_change, hosts);
}

void Execution::count_resume(HostId host, bool failed) {
  if (state_.cluster.pool(state_.cluster.pool_of(host)).cloud) return;
  ++records_.upsets.power_cycles;
  records_.upsets.resumes_failed += failed ? 1 : 0;
}

IdVector<HostId, Joules> Execution::energy_so_far() const {
  IdVector<HostId, Joules> energy = ledger_.energy_by_host(state_.now);
  state_.runs.for_each([&](const Run& run) {
    if (run.suspended) return;
    for (const Slice& slice : run.allocation) {
      for (const HostId host : slice.hosts)
        energy[host] += slice.use.dynamic * (state_.now - progress_[run.slot].since);
    }
  });
  return energy;
}

Records Execution::finish() {
  ledger_.finish(records_);
  return std::exchange(records_, {});
}

Time Execution::expected_end(const Run& run) const {
  if (estimator_.goes_by_limits() || run.stops != 0) return run.deadline;
  const Progress& progress = progress_[run.slot];
  return std::min(run.deadline,
                  progress.since + progress.delay + stretched(progress.estimate_left, std::max(1.0, progress.stretch)));
}

// Dates the run's end and deadline by its present pace.
void Execution::open_stint(Run& run) {
  Progress& progress = progress_[run.slot];
  const auto date = [&](double left, double stretch) {
    return run.stops != 0 ? never : progress.since + stretched(left, stretch) + progress.delay;
  };
  progress.since = run.staged ? run.start : state_.now;
  progress.stretch = speed_.stretch(run.job, run.allocation) / (progress.pace * progress.pace_beside_neighbours);
  run.pace = run.suspended ? 0 : 1 / progress.stretch;
  progress.delay = {};
  if (progress.earliest_end > state_.now) {
    Duration computing = stretched(progress.work_left, progress.stretch);
    if (speed_.limit_stretches(run.job)) {
      computing = std::min(computing, stretched(progress.limit_left, speed_.limit_stretch(run.job, progress.stretch)));
    }
    progress.delay = std::max(Duration{}, progress.earliest_end - state_.now - computing);
  }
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
    ends_.push({stop, run.job, run.slot, progress.edition});
  }
  if (!run.is_stopped_by(Stop::preempted)) state_.timeline.add(run);
  if (is_on_its_hosts(run)) ledger_.open_stint(state_.now, run);
}

// Books the work and energy since the stint opened.
void Execution::close_stint(Run& run) {
  Progress& progress = progress_[run.slot];
  JobRecord& record = records_.jobs[run.job];
  ++progress.edition;
  if (!run.is_stopped_by(Stop::preempted)) state_.timeline.remove(run);
  if (is_on_its_hosts(run)) record.energy += ledger_.close_stint(progress.since, state_.now, run);
  if (run.suspended) return;

  const Duration elapsed = state_.now - progress.since;
  const Time computed = progress.delay > Duration{} ? progress.earliest_end - progress.delay : never;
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
  close_stint(state_.runs[run.slot]);
  if (run.is_stopped_by(Stop::preempted)) {
    state_.vacancy.count_displaced(run.allocation, -1);
  } else {
    state_.vacancy.release(run.allocation);
  }
  staged_ -= run.staged ? 1 : 0;
  state_.runs.remove(run);
}

void Execution::conclude(const Run& run, JobState state, std::string_view reason) {
  release(run);
  JobRecord& record = records_.jobs[run.job];
  if (run.staged) {
    count_pending(-1);
  } else {
    record.end = state_.now;
    record.limit = run.deadline != never ? run.deadline - run.start : std::max(record.limit, state_.now - run.start);
  }
  record_fate(run.job, state, reason, Duration{std::llrint(progress_[run.slot].work_left)});
  audience_.tell(&Listener::on_end, run);
  audience_.tell(&Listener::on_over, run.job);
}

void Execution::count_pending(std::int32_t change) {
  pending_ += change;
  ledger_.count_pending(state_.now, change);
}

}  // namespace joulesim
