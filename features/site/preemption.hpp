// Makes room for the first pending job by suspending or requeueing jobs of the queues that its queue may preempt.
#pragma once

#include <algorithm>
#include <ranges>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "models/hosts/site_state.hpp"
#include "models/queues.hpp"
#include "models/state/prospect.hpp"
#include "sim/gates/gate.hpp"

namespace joulesim {

// A suspended job resumes on the same hosts. Until then, those hosts accept only jobs of a higher queue priority.
class Preemption final : public Gate {
 public:
  Preemption(const State& state, std::span<const PreemptionRule> rules, SiteState& site)
      : state_(state), rules_(rules), site_(site) {}

  void begin(Control& control) override { control_ = &control; }
  [[nodiscard]] bool watches_queue() const override { return true; }

  void on_pass(QueueView& queue) override {
    if (const auto head = queue.head(); head && make_room(*head)) return;
    for (const JobId job : suspended_) {
      if (can_return(state_, *state_.running.find(job))) control_->set_stopped(job, SuspendReason::preempted, false);
    }
  }

  void on_start(const RunningJob& run) override { served_.erase(run.job); }

  void on_speed_change(const RunningJob& run) override {
    if (run.is_suspended_by(SuspendReason::preempted)) {
      suspended_.insert(run.job);
    } else {
      suspended_.erase(run.job);
    }
  }

  void on_end(const RunningJob& run) override { suspended_.erase(run.job); }

  HostFilter bars(JobId job) override {
    std::vector<HostRange> kept;
    for (const JobId other : suspended_) {
      if (state_.jobs.request(other).queue_priority < state_.jobs.request(job).queue_priority) continue;
      for (const AllocationChunk& chunk : state_.running.find(other)->allocation) kept.push_back(chunk.hosts);
    }
    if (kept.empty()) return {};
    return [ranges = std::move(kept)](HostId host) {
      return std::ranges::any_of(ranges, [&](HostRange range) { return range.first <= host && host < range.last; });
    };
  }

  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::hosts, "the free hosts are kept for a preempted job");
  }

 private:
  // The lowest queue first, and there the job that has run least. None is taken that is not needed.
  [[nodiscard]] std::vector<const RunningJob*> victims_for(JobId job, const PreemptionRule& rule) const {
    std::vector<const RunningJob*> victims;
    for (const auto& [end, step] : state_.timeline.steps()) {
      for (const RunningJob* run : step.running) {
        if (std::ranges::count(rule.victims, run->queue != Name{} ? run->queue : state_.jobs.owner(run->job).queue) > 0)
          victims.push_back(run);
      }
    }
    if (victims.empty()) return {};
    std::ranges::sort(victims, {}, [&](const RunningJob* run) {
      return std::tuple(state_.jobs.request(run->job).queue_priority, state_.now - run->start, ~run->job.value);
    });
    Prospect prospect(state_, job);
    std::size_t taken = 0;
    for (; !prospect.is_enough(); ++taken) {
      if (taken == victims.size()) return {};
      prospect.without(*victims[taken]);
    }
    victims.resize(taken);
    std::vector<const RunningJob*> needed;
    for (const RunningJob* run : victims | std::views::reverse) {
      prospect.with(*run);
      if (prospect.is_enough()) continue;
      prospect.without(*run);
      needed.push_back(run);
    }
    return needed;
  }

  bool make_room(JobId job) {
    const auto rule = std::ranges::find(rules_, state_.jobs.owner(job).queue, &PreemptionRule::queue);
    if (rule == rules_.end() || served_.contains(job)) return false;
    const std::vector<const RunningJob*> victims = victims_for(job, *rule);
    if (victims.empty()) return false;
    served_.insert(job);
    for (const RunningJob* victim : victims) {
      ++site_.preemptions;
      if (rule->requeues || victim->awaiting_boot) {
        control_->requeue(victim->job);
      } else {
        control_->set_stopped(victim->job, SuspendReason::preempted, true);
      }
    }
    return true;
  }

  const State& state_;
  std::span<const PreemptionRule> rules_;
  SiteState& site_;
  Control* control_ = nullptr;
  std::set<JobId> suspended_;
  std::set<JobId> served_;  // Pending jobs that have already preempted others. They may not preempt again.
};

}  // namespace joulesim
