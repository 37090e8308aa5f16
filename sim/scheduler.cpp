#include "sim/scheduler.hpp"

#include <algorithm>
#include <stdexcept>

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
      frequency_(choices.make<FrequencyPolicy>(state, notes)),
      levels_(state.cluster.pools().size()),
      selection_(state, levels_) {
  audience.add(*priority_);
  audience.add(*backfill_);
  audience.add(*placement_);
  audience.add(*frequency_);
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
  while (const auto job = priority_->next(sieve)) {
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
  complete_offer();
  const Verdict verdict = ask_gates(&Gate::judge_offer, offer_);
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
  for (const PoolId pool : levels_.ids()) {
    const Level* level = state_.cluster.pool(pool).level_at(frequency_->choose(offer_.job, pool));
    if (level == nullptr) throw std::logic_error("the frequency policy chose a frequency that the pool lacks");
    levels_[pool] = *level;
  }
  selection_.begin(want.demand, avoid);
  placement_->place(offer_.job, selection_);
  if (!selection_.complete() && !avoid) want.failed_at = state_.vacancy.releases();
  return selection_.complete();
}

void Scheduler::complete_offer() {
  const JobId job = offer_.job;
  selection_.finish(offer_.allocation);
  offer_.ready = state_.now;
  offer_.limit = stretched(static_cast<double>(state_.jobs[job].limit.count()),
                           speed_.limit_stretch(job, speed_.stretch(job, offer_.allocation, state_.cluster)));
  offer_.added_power = Watts{};
  const double activity = speed_.activity(job);
  for (const Slice& slice : offer_.allocation) {
    offer_.added_power += dynamic_power(state_.cluster.pool(slice.pool), slice, activity) * slice.hosts.size();
  }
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
