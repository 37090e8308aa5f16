#include "sim/scheduler.hpp"

#include <algorithm>
#include <stdexcept>

#include "policies/placement/pack.hpp"

namespace joulesim {

Scheduler::Scheduler(const State& state, const SpeedModel& speed, Execution& execution, const PolicyChoices& choices,
                     Audience& audience, Notes& notes)
    : state_(state),
      speed_(speed),
      execution_(execution),
      audience_(audience),
      priority_(choices.make<Priority>(state, notes)),
      backfill_(choices.make<Backfill>(state, notes)),
      placement_(choices.make<Placement>(state, notes)),
      frequencies_(choices, state, speed, notes),
      levels_(state.cluster.pools().size()),
      selection_(state, levels_) {
  audience.add(*priority_);
  audience.add(*backfill_);
  audience.add(*placement_);
  audience.add(frequencies_.policy());
  for (const Request& request : state.jobs.requests) wants_.add({Demand(request, state.cluster)});
}

void Scheduler::add_gate(std::unique_ptr<Gate> gate) {
  audience_.add(*gate);
  gates_.push_back(std::move(gate));
}

// The first gate to say "never" decides, or else the first to say "wait".
template <class Subject, class Parameter>
Verdict Scheduler::ask_gates(Verdict (Gate::*judge)(Parameter), const Subject& subject) {
  Verdict strictest;
  for (const auto& gate : gates_) {
    const Verdict verdict = (*gate.*judge)(subject);
    if (verdict.kind > strictest.kind) strictest = verdict;
  }
  if (strictest.ask_again <= state_.now) throw std::logic_error("a gate asked to wait until a time that has come");
  return strictest;
}

namespace {

bool leaves_queue(const Verdict& verdict) {
  return verdict.kind == Verdict::Kind::reject || verdict.ask_again != never;
}

}  // namespace

void Scheduler::enqueue(JobId job) {
  if (const Verdict verdict = ask_gates(&Gate::judge_job, job); leaves_queue(verdict)) {
    set_aside(job, verdict);
  } else {
    priority_->add(job);
  }
}

void Scheduler::set_aside(JobId job, const Verdict& verdict) {
  if (verdict.kind == Verdict::Kind::reject) {
    execution_.turn_away(job, JobState::rejected, verdict.reason);
  } else {
    held_.emplace(verdict.ask_again, job);
  }
}

Time Scheduler::next_recall() const { return std::min(next_pass_, held_.empty() ? never : held_.begin()->first); }

void Scheduler::run_pass() {
  if (next_pass_ <= state_.now) next_pass_ = never;
  while (!held_.empty() && held_.begin()->first <= state_.now) enqueue(held_.extract(held_.begin()).value().second);
  if (execution_.pending() == 0 || state_.vacancy.free_cores() == 0) return;
  do {
    restart_ = false;
    priority_->rewind();
    backfill_->schedule(*this);
  } while (restart_);
}

std::optional<JobId> Scheduler::next(const Sieve& sieve) {
  offered_ = false;
  if (restart_ || state_.vacancy.free_cores() == 0) return std::nullopt;
  Sieve narrowed = sieve;
  if (sieve.room.cores != Size::any) {  // A search that passes over nothing is for the head of the queue.
    for (const auto& gate : gates_) gate->narrow(narrowed);
  }
  while (const auto job = priority_->next(narrowed)) {
    const Verdict verdict = ask_gates(&Gate::judge_job, *job);
    if (verdict.kind == Verdict::Kind::go) return offer_.job = *job;
    if (leaves_queue(verdict)) {
      priority_->take();
      set_aside(*job, verdict);
    }
  }
  return std::nullopt;
}

const Offer* Scheduler::offer(const HostFilter& avoid) {
  offered_ = false;
  if (restart_ || !place(avoid)) return nullptr;
  Verdict verdict = judge_placed();
  if (verdict.kind != Verdict::Kind::go && levels_.size() > 1) verdict = try_each_pool(avoid, verdict);
  if (verdict.kind == Verdict::Kind::reject) {
    priority_->take();
    set_aside(offer_.job, verdict);
    restart_ = true;
  }
  next_pass_ = std::min(next_pass_, verdict.ask_again);
  offered_ = verdict.kind == Verdict::Kind::go;
  return offered_ ? &offer_ : nullptr;
}

bool Scheduler::place(const HostFilter& avoid) {
  Want& want = wants_[state_.jobs[offer_.job].request];
  if (want.demand.cores > state_.vacancy.free_cores() || want.failed_at == state_.vacancy.releases()) return false;
  for (const PoolId pool : levels_.ids()) levels_[pool] = frequencies_.choose(offer_.job, pool);
  selection_.begin(want.demand, avoid);
  placement_->place(offer_.job, selection_);
  if (!selection_.complete() && !avoid) want.failed_at = state_.vacancy.releases();
  return selection_.complete();
}

Verdict Scheduler::judge_placed() {
  const JobId job = offer_.job;
  selection_.finish(offer_.allocation);
  offer_.ready = state_.now;
  offer_.limit = speed_.limit_at(job, speed_.stretch(job, offer_.allocation));
  offer_.added_power = Watts{};
  for (Slice& slice : offer_.allocation) {
    slice.dynamic = speed_.power(job, slice, slice.level);
    offer_.added_power += slice.dynamic * slice.hosts.size();
  }
  return ask_gates(&Gate::judge_offer, offer_);
}

// A gate that refuses placement's first choice may accept other hardware. The mildest verdict counts.
Verdict Scheduler::try_each_pool(const HostFilter& avoid, Verdict verdict) {
  for (const PoolId pool : levels_.ids()) {
    const HostFilter elsewhere = [&](HostId host) {
      return state_.cluster.pool_of(host) != pool || (avoid && avoid(host));
    };
    if (!place(elsewhere)) continue;
    if (const Verdict other = judge_placed(); other.kind < verdict.kind) verdict = other;
    if (verdict.kind == Verdict::Kind::go) return verdict;
  }
  if (verdict.kind != Verdict::Kind::reject) return verdict;

  // Before the job is turned away: all pools, those that draw least first.
  std::vector<std::pair<Watts, PoolId>> pools;
  for (const PoolId pool : levels_.ids()) {
    pools.emplace_back(speed_.full_load(offer_.job, pool, levels_[pool]) / state_.cluster.pool(pool).cores, pool);
  }
  std::ranges::sort(pools);
  selection_.begin(wants_[state_.jobs[offer_.job].request].demand, avoid);
  for (const auto& [watts, pool] : pools) {
    if (!selection_.complete()) pack(state_, {pool, pool + 1}, selection_);
  }
  return selection_.complete() ? judge_placed() : verdict;
}

Time Scheduler::promise(JobId job, Time earliest) {
  // Until all agree, since one gate's time may not suit another.
  for (std::size_t agreeing = 0, turn = 0; agreeing < gates_.size() && earliest != never; ++turn) {
    const Time time = gates_[turn % gates_.size()]->promise(job, earliest);
    agreeing = time == earliest ? agreeing + 1 : 1;
    earliest = time;
  }
  return earliest;
}

bool Scheduler::keeps_promise(const Offer& offer) const {
  return std::ranges::all_of(gates_, [&](const auto& gate) { return gate->keeps_promise(offer); });
}

void Scheduler::start() {
  if (!std::exchange(offered_, false)) throw std::logic_error("the backfill policy started a job without an offer");
  priority_->take();
  execution_.start(offer_);
}

void Scheduler::give_up() {
  if (execution_.pending() == 0) return;
  for (const JobId job : state_.jobs.all.ids()) {
    if (!execution_.is_pending(job)) continue;
    const Verdict verdict = ask_gates(&Gate::judge_job, job);
    execution_.turn_away(job, JobState::unfinished,
                         verdict.kind == Verdict::Kind::go ? "nothing could ever start it" : verdict.reason);
  }
}

}  // namespace joulesim
