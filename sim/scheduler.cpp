#include "sim/scheduler.hpp"

#include <algorithm>
#include <stdexcept>

#include "policies/plugin_checks/error_context.hpp"
#include "sim/missing_resources.hpp"

namespace joulesim {

Scheduler::Scheduler(const State& state, const SpeedModel& speed, Execution& execution, const PolicyChoices& choices,
                     Listeners& listeners, Notes& notes)
    : state_(state),
      execution_(execution),
      choices_(choices),
      priority_(choices.make<Priority>(state, notes, &speed)),
      backfill_(choices.make<Backfill>(state, notes, &speed)),
      gates_(state),
      offers_(state, speed, gates_, choices, notes),
      queued_(state.jobs.all.size()) {
  listeners.add(*priority_);
  listeners.add(*backfill_);
  offers_.join(listeners);
}

namespace {

bool leaves_queue(const Verdict& verdict) {
  return verdict.kind == Verdict::Kind::reject || verdict.ask_again != never;
}

}  // namespace

void Scheduler::enqueue(JobId job) {
  if (const Verdict verdict = judge(job); leaves_queue(verdict)) return set_aside(job, verdict);
  priority_->add(job);
  queued_[job] = 1;
  ++queued_by_cores_[state_.jobs.request(job).cores];
}

void Scheduler::dequeue(JobId job) {
  priority_->take(job);
  queued_[job] = 0;
  const auto entry = queued_by_cores_.find(state_.jobs.request(job).cores);
  if (--entry->second == 0) queued_by_cores_.erase(entry);
}

void Scheduler::set_aside(JobId job, const Verdict& verdict) {
  if (verdict.kind == Verdict::Kind::reject) {
    execution_.end_pending(job, JobState::rejected, verdict.reason);
  } else {
    held_.emplace(verdict.ask_again, job);
  }
}

Time Scheduler::next_pass_time() const {
  return std::min(
      {next_pass_, held_.empty() ? never : held_.begin()->first, any_job_might_fit() ? next_timer() : never});
}

bool Scheduler::any_job_might_fit() const {
  return !queued_by_cores_.empty() && queued_by_cores_.begin()->first <= state_.free_resources.free_cores();
}

// Cycles count from the first submit, and each happens once.
Time Scheduler::cycle_from(Time time) const {
  if (state_.cycle == Duration{}) return time;
  if (time == last_cycle_) return time + state_.cycle;
  const Duration late = (time - state_.jobs.all.front().submit) % state_.cycle;
  return late == Duration{} ? time : time - late + state_.cycle;
}

bool Scheduler::run_pass() {
  if (next_pass_ <= state_.now) next_pass_ = never;
  while (!held_.empty() && held_.begin()->first <= state_.now) enqueue(held_.extract(held_.begin()).value().second);
  timer_is_due_ = timer_is_due_ || next_timer() <= state_.now;
  timers_.erase(timers_.begin(), timers_.upper_bound(state_.now));
  if (queued_by_cores_.empty() && !timer_is_due_) return true;
  const Time due = cycle_from(state_.now);
  pass_put_off_ = due != state_.now;
  if (pass_put_off_) {
    review_by(due);
    return false;
  }
  if (!std::exchange(timer_is_due_, false) && !any_job_might_fit() && !backfill_->keeps_plans()) return true;
  execution_.correct_estimates();
  do {
    restart_ = false;
    rewind();
    backfill_->schedule(*this);
  } while (restart_);
  last_cycle_ = state_.now;
  review_by(priority_->next_review());
  // Time alone can change the order, so cycles go on while that could matter.
  if (state_.cycle != Duration{} && execution_.next_end() != never && any_job_might_fit())
    review_by(cycle_from(state_.now));
  return true;
}

std::optional<JobId> Scheduler::head() {
  if (queued_by_cores_.empty()) return std::nullopt;
  wants_head_ = true;
  rewind();
  const auto job = next({});
  wants_head_ = false;
  // A job that a power cap or maintenance postpones would not start even if it had the hosts.
  return job && gates_.promise(*job, state_.now) == state_.now ? job : std::nullopt;
}

std::vector<Reservation> Scheduler::reservations() {
  if (queued_by_cores_.empty()) return {};
  execution_.correct_estimates();
  wants_head_ = true;
  std::vector<Reservation> list = backfill_->reservations(*this);
  wants_head_ = false;
  std::erase_if(list, [&](const Reservation& any) { return queued_[any.job] == 0; });
  return list;
}

bool Scheduler::lets_go(JobId job) {
  const Verdict verdict = judge(job);
  if (leaves_queue(verdict)) {
    dequeue(job);
    set_aside(job, verdict);
  }
  return verdict.kind == Verdict::Kind::go;
}

std::optional<JobId> Scheduler::next(const QueueFilter& filter) {
  offered_ = false;
  const bool seeks_a_fit = filter.room.cores != Size::any;  // Otherwise the caller wants the head of the queue.
  if (restart_ || (!any_job_might_fit() && (seeks_a_fit || !(wants_head_ || backfill_->keeps_plans()))))
    return std::nullopt;
  if (std::exchange(out_of_order_, false)) priority_->rewind();
  QueueFilter narrowed = filter;
  if (seeks_a_fit) gates_.narrow(narrowed);
  while (const auto job = priority_->next(narrowed)) {
    if (lets_go(*job)) {
      current_job_ = *job;
      return job;
    }
    narrowed.repeats = false;
  }
  return std::nullopt;
}

bool Scheduler::turn_to(JobId job) {
  offered_ = false;
  rewind();
  current_job_ = job;
  return job.value < queued_.size() && queued_[job] != 0 && lets_go(job);
}

const Offer* Scheduler::offer(const HostFilter& avoid) { return make_offer(avoid, nullptr); }
const Offer* Scheduler::offer_within(const HostRoom& room) { return make_offer({}, &room); }

const Offer* Scheduler::make_offer(const HostFilter& avoid, const HostRoom* room) {
  const auto verdict = restart_ ? std::nullopt : offers_.make(current_job_, avoid, room);
  offered_ = verdict && verdict->kind == Verdict::Kind::go;
  if (!verdict) return nullptr;
  if (verdict->kind == Verdict::Kind::reject) {
    dequeue(current_job_);
    set_aside(current_job_, *verdict);
    restart_ = true;
  }
  review_by(verdict->ask_again);
  return offered_ ? &offers_.offer() : nullptr;
}

void Scheduler::start() {
  if (!std::exchange(offered_, false)) throw std::logic_error("the backfill policy started a job without an offer");
  dequeue(current_job_);
  execution_.start(offers_.offer());
}

PriorityFactors Scheduler::priority_factors() {
  PriorityFactors priority_factors = priority_->priority_factors();
  const auto list = [&](JobId job) {
    const Verdict verdict = judge(job);
    priority_factors.waiting.push_back({job, std::string(verdict.reason)});
  };
  priority_->rewind();
  while (const auto job = priority_->next({.repeats = true})) list(*job);
  for (const auto& [until, job] : held_) list(job);
  return priority_factors;
}

bool Scheduler::is_first(JobId job) {
  priority_->rewind();
  rewind();
  while (const auto other = priority_->next({})) {
    if (judge(*other).kind == Verdict::Kind::go) return *other == job;
  }
  return false;
}

PendingReason Scheduler::pending_reason(JobId job) {
  if (const Verdict verdict = judge(job); verdict.kind != Verdict::Kind::go) return PendingReason::of(verdict);
  const std::optional<Verdict> of_offer = offers_.make(job, {}, nullptr);
  if (of_offer && of_offer->kind == Verdict::Kind::go) {
    if (pass_put_off_) return {Cause::cycle, "it fits, and the next scheduling cycle has not come"};
    return {Cause::priority, is_first(job) ? "it fits, but backfill has planned a later start for it"
                                           : "it fits, but may not pass or delay a job ahead of it"};
  }
  Verdict verdict = of_offer.value_or(Verdict::go());
  if (!of_offer && fits_within(state_, job, {}, {})) verdict = gates_.why_barred(job);
  PendingReason found = PendingReason::of(verdict.kind != Verdict::Kind::go ? verdict : what_is_scarce(state_, job));
  found.behind_others = !is_first(job);
  return found;
}

void Scheduler::report_deadlock() {
  if (const PolicyInfo& policy = *choices_[Decision::priority].policy; !policy.built_in) {
    const ErrorContext context(policy, state_);
    IdVector<JobId, std::uint8_t> unseen = queued_;
    priority_->rewind();
    while (const auto job = priority_->next({.repeats = true})) unseen[*job] = 0;
    for (const JobId job : queued_.ids()) {
      if (unseen[job] != 0) context.fail(job, "never gives it a turn", "Have next() reach every job that was added.");
      if (queued_[job] != 0 && priority_->judge(job).kind == Verdict::Kind::wait)
        context.fail(job, "holds it for ever", "Let it go, reject it, or say when to ask again.");
    }
  }
  if (const PolicyInfo& policy = *choices_[Decision::backfill].policy; !policy.built_in) {
    rewind();
    if (const auto job = next({}); job && offer({}) != nullptr) {
      ErrorContext(policy, state_)
          .fail(job, "never starts it, though it is first, it fits, and nothing more will happen",
                "Start it, or ask for a later pass with call_again_at().");
    }
  }
}

void Scheduler::give_up() {
  timers_.clear();
  timer_is_due_ = false;
  if (execution_.pending() == 0) return;
  for (const JobId job : state_.jobs.all.ids()) {
    if (!execution_.is_pending(job)) continue;
    const Verdict verdict = judge(job);
    execution_.end_pending(job, JobState::unfinished,
                           verdict.kind == Verdict::Kind::go ? "nothing could ever start it" : verdict.reason);
  }
}

}  // namespace joulesim
