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
      queued_(state.jobs.all.size()),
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
Verdict Scheduler::ask_gates(Verdict (Gate::*question)(Parameter), const Subject& subject, Verdict strictest) {
  for (const auto& gate : gates_) {
    const Verdict verdict = (*gate.*question)(subject);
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
    execution_.turn_away(job, JobState::rejected, verdict.reason);
  } else {
    held_.emplace(verdict.ask_again, job);
  }
}

Time Scheduler::next_recall() const { return std::min(next_pass_, held_.empty() ? never : held_.begin()->first); }

bool Scheduler::any_job_might_fit() const {
  return !queued_by_cores_.empty() && queued_by_cores_.begin()->first <= state_.vacancy.free_cores();
}

// Cycles count from the first submit, and each happens once.
Time Scheduler::cycle_from(Time time) const {
  if (state_.cycle == Duration{}) return time;
  if (time == last_cycle_) return time + state_.cycle;
  const Duration late = (time - state_.jobs.all.front().submit) % state_.cycle;
  return late == Duration{} ? time : time - late + state_.cycle;
}

void Scheduler::run_pass() {
  if (next_pass_ <= state_.now) next_pass_ = never;
  while (!held_.empty() && held_.begin()->first <= state_.now) enqueue(held_.extract(held_.begin()).value().second);
  if (queued_by_cores_.empty()) return;
  if (const Time due = cycle_from(state_.now); due != state_.now) return call_again_at(due);
  if (!any_job_might_fit() && !backfill_->keeps_plans()) return;
  execution_.correct_estimates();
  do {
    restart_ = false;
    out_of_order_ = true;
    backfill_->schedule(*this);
  } while (restart_);
  last_cycle_ = state_.now;
  call_again_at(priority_->next_review());
  // Time alone can change the order, so cycles go on while that could matter.
  if (state_.cycle != Duration{} && state_.runs.size() > 0 && any_job_might_fit())
    call_again_at(cycle_from(state_.now));
}

bool Scheduler::lets_go(JobId job) {
  const Verdict verdict = judge(job);
  if (leaves_queue(verdict)) {
    dequeue(job);
    set_aside(job, verdict);
  }
  return verdict.kind == Verdict::Kind::go;
}

std::optional<JobId> Scheduler::next(const Sieve& sieve) {
  offered_ = false;
  const bool seeks_a_fit = sieve.room.cores != Size::any;  // Otherwise it is for the head of the queue.
  if (restart_ || (!any_job_might_fit() && (seeks_a_fit || !backfill_->keeps_plans()))) return std::nullopt;
  if (std::exchange(out_of_order_, false)) priority_->rewind();
  Sieve narrowed = sieve;
  if (seeks_a_fit) {
    for (const auto& gate : gates_) gate->narrow(narrowed);
  }
  while (const auto job = priority_->next(narrowed)) {
    if (lets_go(*job)) return offer_.job = *job;
    narrowed.repeats = false;
  }
  return std::nullopt;
}

bool Scheduler::turn_to(JobId job) {
  offered_ = false;
  out_of_order_ = true;
  offer_.job = job;
  return job.value < queued_.size() && queued_[job] != 0 && lets_go(job);
}

const Offer* Scheduler::offer(const HostFilter& avoid) { return make_offer(avoid, nullptr); }
const Offer* Scheduler::offer_within(const HostRoom& room) { return make_offer({}, &room); }

const Offer* Scheduler::make_offer(HostFilter avoid, const HostRoom* room) {
  offered_ = false;
  room_ = room;
  if (restart_ || state_.jobs.request(offer_.job).cores > state_.vacancy.free_cores()) return nullptr;
  for (const auto& gate : gates_) {
    if (HostFilter barred = gate->bars(offer_.job)) {
      avoid = [avoid, barred = std::move(barred)](HostId host) { return barred(host) || (avoid && avoid(host)); };
    }
  }
  if (!place(avoid)) return nullptr;
  Verdict verdict = judge_placed();
  if (verdict.kind != Verdict::Kind::go && levels_.size() > 1) verdict = try_each_pool(avoid, verdict);
  if (verdict.kind == Verdict::Kind::reject) {
    dequeue(offer_.job);
    set_aside(offer_.job, verdict);
    restart_ = true;
  }
  call_again_at(verdict.ask_again);
  offered_ = verdict.kind == Verdict::Kind::go;
  return offered_ ? &offer_ : nullptr;
}

bool Scheduler::place(const HostFilter& avoid) {
  Want& want = wants_[state_.jobs[offer_.job].request];
  if (want.failed_at == state_.vacancy.releases()) return false;
  for (const PoolId pool : levels_.ids()) levels_[pool] = frequencies_.choose(offer_.job, pool);
  selection_.begin(want.demand, avoid, room_);
  placement_->place(offer_.job, selection_);
  if (!selection_.complete() && !avoid && room_ == nullptr) want.failed_at = state_.vacancy.releases();
  return selection_.complete();
}

Verdict Scheduler::judge_placed() {
  const JobId job = offer_.job;
  selection_.finish(offer_.allocation);
  offer_.ready = state_.now;
  const double stretch = speed_.stretch(job, offer_.allocation);
  offer_.limit = speed_.limit_at(job, stretch);
  offer_.estimate = estimate_at(job, stretch);
  offer_.added_power = Watts{};
  for (Slice& slice : offer_.allocation) {
    slice.dynamic = speed_.power(job, slice, slice.level);
    offer_.added_power += slice.dynamic * slice.hosts.size();
  }
  offer_.queue = {};
  for (const auto& gate : gates_) gate->assign_queue(offer_);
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
  selection_.begin(wants_[state_.jobs[offer_.job].request].demand, avoid, room_);
  for (const auto& [watts, pool] : pools) {
    if (!selection_.complete()) pack(state_, {pool, pool + 1}, selection_);
  }
  return selection_.complete() ? judge_placed() : verdict;
}

Duration Scheduler::estimate_at(JobId job, double stretch) const {
  return std::min(speed_.limit_at(job, stretch),
                  stretched(static_cast<double>(state_.estimate(job).count()), std::max(1.0, stretch)));
}

Duration Scheduler::longest_estimate(JobId job) const {
  const Demand& demand = wants_[state_.jobs[job].request].demand;
  double worst = 1;
  for (const PoolId pool : levels_.ids()) {
    if (demand.hosts_in(pool, state_.cluster) == 0) continue;
    if (demand.largest_share(state_.cluster.capacity(pool)) < demand.smallest_share()) continue;
    worst = std::max(worst, speed_.stretch(job, pool, frequencies_.choose(job, pool)));
  }
  return estimate_at(job, worst);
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
  dequeue(offer_.job);
  execution_.start(offer_);
}

Standings Scheduler::standings() {
  Standings standings = priority_->standings();
  const auto list = [&](JobId job) {
    const Verdict verdict = judge(job);
    standings.waiting.push_back({job, std::string(verdict.reason)});
  };
  priority_->rewind();
  while (const auto job = priority_->next({.repeats = true})) list(*job);
  for (const auto& [until, job] : held_) list(job);
  return standings;
}

void Scheduler::give_up() {
  if (execution_.pending() == 0) return;
  for (const JobId job : state_.jobs.all.ids()) {
    if (!execution_.is_pending(job)) continue;
    const Verdict verdict = judge(job);
    execution_.turn_away(job, JobState::unfinished,
                         verdict.kind == Verdict::Kind::go ? "nothing could ever start it" : verdict.reason);
  }
}

}  // namespace joulesim
