// Keeps the profile up to date as jobs start, change and end.
#include "models/availability/profile.hpp"

#include "models/state/state.hpp"

namespace joulesim {

AvailabilityProfile::AvailabilityProfile(const State& state)
    : state_(state),
      cores_({.lowest = state.free_resources.free_cores()}),
      schedules_(state.cluster, state.free_resources),
      search_(state, schedules_, calendar_),
      holes_(state, schedules_, calendar_),
      flexible_(state, schedules_, search_) {}

template <class List>
void AvailabilityProfile::catch_up(UnlistedJobs& unlisted, List list) const {
  if (std::exchange(unlisted.is_in_use, true)) return unlisted.list_all(list);
  for (const RunningSlot slot : running_.ids()) {
    if (running_[slot].run != nullptr) unlisted.add(slot);
  }
  unlisted.list_all(list);
}

const Counter& AvailabilityProfile::cores() const {
  catch_up(not_in_cores_, [&](RunningSlot slot) { cores_.use(Time::min(), running_[slot].end, running_[slot].cores); });
  return cores_;
}

HostSchedules& AvailabilityProfile::schedules() const {
  schedules_.allocate();
  catch_up(not_in_schedules_, [&](RunningSlot slot) { schedules_.add(*running_[slot].run, running_[slot].end); });
  return schedules_;
}

const JobsByEnd& AvailabilityProfile::jobs_by_end() const {
  catch_up(not_in_jobs_by_end_,
           [&](RunningSlot slot) { jobs_by_end_.emplace(std::pair(running_[slot].end, slot), running_[slot].run); });
  return jobs_by_end_;
}

void AvailabilityProfile::list(RunningSlot slot) {
  not_in_cores_.add(slot);
  not_in_schedules_.add(slot);
  not_in_jobs_by_end_.add(slot);
  for (const Holding& holding : running_[slot].holdings) count(running_[slot], holding, 1);
}

void AvailabilityProfile::unlist(RunningSlot slot) {
  const Running& own = running_[slot];
  if (!not_in_cores_.remove(slot)) cores_.use(Time::min(), own.end, -own.cores);
  if (!not_in_schedules_.remove(slot)) schedules_.remove(*own.run, own.end);
  if (!not_in_jobs_by_end_.remove(slot)) jobs_by_end_.erase({own.end, slot});
  for (const Holding& holding : own.holdings) count(own, holding, -1);
}

Time AvailabilityProfile::end_by_estimate(const RunningJob& run, Duration grace) const {
  if (run.expected_end == never) return never;
  const Time end = end_after(run.start, planned_length(run.job, run.expected_end - run.start));
  return end > state_.now ? end : end_after(state_.now, grace);
}

void AvailabilityProfile::add(const RunningJob& run) {
  Running& own = running_.grow_to(run.slot);
  own.run = run.is_suspended_by(SuspendReason::preempted) ? nullptr : &run;
  own.end = end_by_estimate(run, {});
  own.cores = cores_held(run.allocation);
  if (run.awaiting_boot) last_staged_ = state_.now;
  if (own.run != nullptr) list(run.slot);
}

void AvailabilityProfile::remove(const RunningJob& run) {
  Running& own = running_[run.slot];
  if (own.run != nullptr) unlist(run.slot);
  own.run = nullptr;
  own.holdings.clear();
}

void AvailabilityProfile::move_end(RunningSlot slot, Time end) {
  if (running_[slot].run == nullptr || running_[slot].end == end) return;
  unlist(slot);
  running_[slot].end = end;
  list(slot);
}

void AvailabilityProfile::extend_overdue(Duration grace) {
  for (const RunningSlot slot : running_.ids()) {
    const Running& own = running_[slot];
    if (own.run != nullptr && own.end <= end_after(state_.now, grace)) move_end(slot, end_by_estimate(*own.run, grace));
  }
}

ConsumableId AvailabilityProfile::add_consumable(const Capacity& capacity) {
  return consumables_.add({Counter(capacity), Counter(capacity)});
}

void AvailabilityProfile::use_for_ever(ConsumableId consumable, std::int64_t change) {
  consumables_[consumable].unheld.use(Time::min(), never, change);
  consumables_[consumable].unreserved.use(Time::min(), never, change);
}

void AvailabilityProfile::hold(const RunningJob& run, const Claim& claim, Time until, bool ends_as_planned) {
  Running& own = running_[run.slot];
  own.holdings.push_back({claim, until, ends_as_planned});
  if (own.run != nullptr) count(own, own.holdings.back(), 1);
}

void AvailabilityProfile::let_go(const RunningJob& run, ConsumableId consumable) {
  Running& own = running_[run.slot];
  std::erase_if(own.holdings, [&](const Holding& holding) {
    if (holding.claim.consumable == consumable && own.run != nullptr) count(own, holding, -1);
    return holding.claim.consumable == consumable;
  });
}

void AvailabilityProfile::count(const Running& running, const Holding& holding, std::int64_t sign) {
  const Time until = running.end_of(holding);
  Consumable& consumable = consumables_[holding.claim.consumable];
  consumable.unheld.use(Time::min(), until, sign * holding.claim.amount);
  consumable.unreserved.use(Time::min(), until, sign * holding.claim.amount);
}

}  // namespace joulesim
