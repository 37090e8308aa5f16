#include "sim/site/preemption.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "models/state/prospect.hpp"

namespace joulesim {

void Preemption::on_pass(QueueView& queue) {
  if (const auto head = queue.head(); head && make_room(*head)) return;
  for (const JobId job : suspended_) {
    if (can_return(state_, *state_.runs.find(job))) control_->set_stopped(job, Stop::preempted, false);
  }
}

void Preemption::on_pace_change(const Run& run) {
  if (run.is_stopped_by(Stop::preempted)) {
    suspended_.insert(run.job);
  } else {
    suspended_.erase(run.job);
  }
}

bool Preemption::make_room(JobId job) {
  const auto rule = std::ranges::find(rules_, state_.jobs.owner(job).queue, &PreemptionRule::queue);
  if (rule == rules_.end() || served_.contains(job)) return false;
  const std::vector<const Run*> victims = victims_for(job, *rule);
  if (victims.empty()) return false;
  served_.insert(job);
  for (const Run* victim : victims) {
    ++site_.preemptions;
    if (rule->requeues || victim->staged) {
      control_->requeue(victim->job);
    } else {
      control_->set_stopped(victim->job, Stop::preempted, true);
    }
  }
  return true;
}

// The lowest queue first, and there the job that has run least. None is taken that is not needed.
std::vector<const Run*> Preemption::victims_for(JobId job, const PreemptionRule& rule) const {
  std::vector<const Run*> victims;
  for (const auto& [end, step] : state_.timeline.steps()) {
    for (const Run* run : step.runs) {
      if (std::ranges::count(rule.victims, run->queue != Name{} ? run->queue : state_.jobs.owner(run->job).queue) > 0)
        victims.push_back(run);
    }
  }
  if (victims.empty()) return {};
  std::ranges::sort(victims, {}, [&](const Run* run) {
    return std::tuple(state_.jobs.request(run->job).queue_priority, state_.now - run->start, ~run->job.value);
  });
  Prospect prospect(state_, job);
  std::size_t taken = 0;
  for (; !prospect.is_enough(); ++taken) {
    if (taken == victims.size()) return {};
    prospect.without(*victims[taken]);
  }
  victims.resize(taken);
  std::vector<const Run*> needed;
  for (const Run* run : victims | std::views::reverse) {
    prospect.with(*run);
    if (prospect.is_enough()) continue;
    prospect.without(*run);
    needed.push_back(run);
  }
  return needed;
}

HostFilter Preemption::bars(JobId job) {
  std::vector<HostRange> kept;
  for (const JobId other : suspended_) {
    if (state_.jobs.request(other).queue_priority < state_.jobs.request(job).queue_priority) continue;
    for (const Slice& slice : state_.runs.find(other)->allocation) kept.push_back(slice.hosts);
  }
  if (kept.empty()) return {};
  return [ranges = std::move(kept)](HostId host) {
    return std::ranges::any_of(ranges, [&](HostRange range) { return range.first <= host && host < range.last; });
  };
}

}  // namespace joulesim
