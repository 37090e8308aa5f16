#include "sim/execution.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "models/large_vectors.hpp"
#include "models/text/error.hpp"

namespace joulesim {
namespace {

AllocationRecord row_of(JobId job, const Slice& slice, std::int32_t attempt) {
  constexpr std::int32_t cores_mask = (1 << 20) - 1;
  constexpr std::int32_t attempt_mask = (1 << 10) - 1;
  static_assert(most_cores_in_a_host <= cores_mask && most_attempts <= attempt_mask);
  return {job, slice.hosts, slice.cores & cores_mask, attempt & attempt_mask, slice.level.frequency};
}

bool are_awake(const State& state, const Allocation& allocation) {
  if (!state.vacancy.has_dormant_hosts()) return true;
  for (const Slice& slice : allocation) {
    for (const HostId host : slice.hosts) {
      if (!state.hosts[host].is_on()) return false;
    }
  }
  return true;
}

// Under the cap. A host that could be back at any time counts as idle at least.
Watts counted_power(const Pool& pool, const HostState& state) {
  if (pool.cloud) return {};
  const bool may_return = !state.closures.has(Closure::absent) && (state.dormant != Tier::none || state.closures.any());
  return may_return ? std::max(pool.resting_power(), resting_power(pool, state)) : resting_power(pool, state);
}

Watts passing_power(const Pool& pool, const HostState& state) {
  return std::max(Watts{}, counted_power(pool, state) - pool.resting_power());
}

}  // namespace

Execution::Execution(State& state, const SpeedModel& speed, Estimator estimator, const Audience& audience,
                     std::optional<Duration> bin)
    : state_(state),
      speed_(speed),
      estimator_(std::move(estimator)),
      audience_(audience),
      ledger_(state.cluster, state.jobs.all.size(), state.now, bin),
      stints_(state, speed, estimator_, ledger_) {
  records_.first_submit = state.now;
  reserve_large(records_.jobs, state.jobs.all.size());
}

bool Execution::is_pending(JobId job) const {
  const JobRecord& record = records_.jobs[job];
  return record.start == never && record.reason == Name{};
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

  host_states_at_last_start_ = records_.host_states.size();
  stints_.begin(run);
  attempts_.grow_to(run.slot).given = state_.now;
  if (run.staged) {
    ++staged_;
    stints_.open(run);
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
  attempts_[run.slot].energy_before = record.energy;
  attempts_[run.slot].busy_before = record.busy;
  stints_.open(run);
  count_pending(-1);
}

void Execution::launch_due_runs() {
  for (const JobId job : due_) {
    const Run* found = state_.runs.find(job);
    if (found == nullptr) continue;
    Run& run = state_.runs[found->slot];
    stints_.close(run, records_.jobs[job]);
    run.start = state_.now;
    for (const Slice& slice : run.allocation) {
      for (const HostId host : slice.hosts) run.start = std::max(run.start, state_.hosts[host].ready(state_.now));
    }
    if (run.start > state_.now) {
      stints_.open(run);
    } else {
      run.suspended = run.staged = false;
      --staged_;
      records_.upsets.boot_waits.resize(state_.jobs.all.size());
      records_.upsets.boot_waits[job] += state_.now - attempts_[run.slot].given;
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
      if (rows.size() == rows.capacity()) reserve_large(rows, next_capacity(rows.size(), share_started()));
      rows.push_back(row_of(run.job, slice, records_.jobs[run.job].attempts));
    }
    last = &slice;
  }
  if (!records_.cores.empty()) records_.cores[run.job] = static_cast<std::int32_t>(cores_computing(run.allocation));
}

double Execution::share_started() const {
  return static_cast<double>(std::ssize(records_.jobs) - pending_) / static_cast<double>(state_.jobs.all.size());
}

void Execution::end_due_runs() {
  while (next_end() == state_.now) {
    Run& run = stints_.take_next();
    if (run.staged) {
      due_.push_back(run.job);
      continue;
    }
    run.completed = stints_.has_done_its_work(run);
    estimator_.learn_from(run.job);
    if (run.completed) {
      conclude(run, JobState::done, {});
    } else {
      conclude(run, JobState::killed, "reached its limit");
    }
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
  change(job, [&](Run& run) { stints_.terms(run).pace = pace; });
}

void Execution::set_conditions(JobId job, const Conditions& conditions) {
  if (!(conditions.pace > 0)) throw std::logic_error("a process set a pace that is not positive");
  change(job, [&](Run& run) {
    stints_.terms(run).pace_beside_neighbours = conditions.pace;
    for (std::size_t slice = 0; slice < conditions.uses.size(); ++slice)
      run.allocation.at(slice).use = conditions.uses[slice];
  });
}

void Execution::set_earliest_end(JobId job, Time time) {
  change(job, [&](Run& run) { stints_.terms(run).earliest_end = time; });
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
  const Attempt& attempt = attempts_[run.slot];
  UpsetRecords& upsets = records_.upsets;
  upsets.wasted.resize(state_.jobs.all.size());
  upsets.wasted[run.job] += record.energy - attempt.energy_before;
  upsets.wasted_core_seconds +=
      to_seconds(record.busy - attempt.busy_before) * static_cast<double>(cores_computing(run.allocation));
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
    state_.passing_power += passing_power(pool, state) - passing_power(pool, before);
    shows = shows || before.mode != state.mode || before.power != state.power ||
            before.power_state != state.power_state || before.closures != state.closures;
  }
  state_.vacancy.set_tier(hosts, state.tier());
  if (shows)
    record_host_state({state_.now, hosts, resting_power(pool, state), state.mode, state.power_state, state.closures});
  audience_.tell(&Listener::on_host_change, hosts);
}

// What comes round with the clock could otherwise fill all memory between two jobs.
void Execution::record_host_state(const HostStateRecord& row) {
  if (records_.host_states.size() >= host_states_at_last_start_ + 4'000'000 + std::size_t{10} * state_.hosts.size()) {
    throw InputError("", "hosts change state over 4,000,000 times while no job starts",
                     "Give fewer time windows or failures, or a shorter run with workload.from and workload.to.");
  }
  records_.host_states.push_back(row);
  ledger_.set_hosts(row);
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
      for (const HostId host : slice.hosts) energy[host] += slice.use.dynamic * (state_.now - stints_.opened(run));
    }
  });
  return energy;
}

Records Execution::finish() {
  ledger_.finish(records_);
  return std::exchange(records_, {});
}

void Execution::change(JobId job, const std::function<void(Run&)>& edit) {
  const Run* found = state_.runs.find(job);
  if (found == nullptr) return;
  Run& run = state_.runs[found->slot];
  stints_.close(run, records_.jobs[job]);
  edit(run);
  stints_.open(run);
  records_.steady = false;
  audience_.tell(&Listener::on_pace_change, run);
}

void Execution::release(const Run& run) {
  stints_.close(state_.runs[run.slot], records_.jobs[run.job]);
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
  record_fate(run.job, state, reason, stints_.work_left(run));
  audience_.tell(&Listener::on_end, run);
  audience_.tell(&Listener::on_over, run.job);
}

void Execution::count_pending(std::int32_t change) {
  pending_ += change;
  ledger_.count_pending(state_.now, change);
}

}  // namespace joulesim
