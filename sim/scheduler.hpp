// Manages the pending jobs and runs scheduling passes. It implements the Pass that the backfill policy calls.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "policies/registry.hpp"
#include "sim/execution.hpp"
#include "sim/offer_maker.hpp"
#include "sim/pending_reason.hpp"

namespace joulesim {

class Scheduler final : public QueueView, private Pass {
 public:
  Scheduler(const State& state, const SpeedModel& speed, Execution& execution, const PolicyChoices& choices,
            Listeners& listeners, Notes& notes);

  [[nodiscard]] const FrequencyControl& frequencies() const { return offers_.frequencies(); }
  [[nodiscard]] const Shares* shares() const { return priority_->shares(); }
  PriorityFactors priority_factors();
  // Why a pending job that is not staged cannot start. Call it between instants. The queue is not changed.
  PendingReason pending_reason(JobId job);
  void add_gate(Gate& gate) { gates_.add(gate); }
  std::optional<JobId> head() override;
  std::vector<Reservation> reservations() override;

  // Queues a job that has just become pending, unless a gate rejects it or holds it until a given time.
  void enqueue(JobId job);
  // When the next pass is due even if no event occurs, or `never`.
  [[nodiscard]] Time next_pass_time() const;
  // The backfill policy's next timer, or `never`. next_pass_time() includes it only if a queued job might fit now.
  [[nodiscard]] Time next_timer() const { return timers_.empty() ? never : *timers_.begin(); }
  // Runs a pass if one is needed. Returns false if the pass is postponed to the next scheduling cycle.
  bool run_pass();
  // Call it when no event is left. Throws PolicyError if a plug-in policy has left a job pending that could run.
  void report_deadlock();
  // Ends the jobs that still wait as `unfinished`.
  void give_up();

 private:
  std::optional<JobId> next(const QueueFilter& filter) override;
  void rewind() override { out_of_order_ = true; }
  bool turn_to(JobId job) override;
  const Offer* offer(const HostFilter& avoid) override;
  const Offer* offer_within(const HostRoom& room) override;
  void start() override;
  [[nodiscard]] Duration longest_estimate(JobId job) const override { return offers_.longest_estimate(job); }
  void call_again_at(Time time) override { timers_.insert(time); }
  void review_by(Time time) override { next_pass_ = std::min(next_pass_, time); }
  Time promise(JobId job, Time earliest) override { return gates_.promise(job, earliest); }
  [[nodiscard]] bool keeps_promise(const Offer& offer) const override { return gates_.keeps_promise(offer); }

  Verdict judge(JobId job) { return gates_.judge_job(job, *priority_); }
  // True if no gate holds the job. Dequeues a job that is rejected, or held until a given time.
  bool lets_go(JobId job);
  bool is_first(JobId job);
  void dequeue(JobId job);
  void set_aside(JobId job, const Verdict& verdict);
  [[nodiscard]] bool any_job_might_fit() const;
  [[nodiscard]] Time cycle_from(Time time) const;
  const Offer* make_offer(const HostFilter& avoid, const HostRoom* room);

  const State& state_;
  Execution& execution_;
  const PolicyChoices& choices_;
  std::unique_ptr<Priority> priority_;
  std::unique_ptr<Backfill> backfill_;
  AllGates gates_;
  OfferMaker offers_;

  IdVector<JobId, std::uint8_t> queued_;
  std::map<std::int32_t, std::int64_t> queued_by_cores_;
  Time last_cycle_ = Time::min();
  std::set<std::pair<Time, JobId>> held_;  // Jobs that a gate keeps out of the queue until that time.
  Time next_pass_ = never;
  std::set<Time> timers_;
  bool timer_is_due_ = false;  // A backfill timer has fired, and the policy has had no pass since.
  bool pass_put_off_ = false;  // A pass is waiting for the next scheduling cycle.
  bool restart_ = false;       // The current job was rejected, so the backfill policy must begin its pass again.
  bool out_of_order_ = false;  // The priority policy's cursor must be rewound before its next use.
  bool wants_head_ = false;    // next() must return the head of the queue even if no job can start.
  JobId current_job_;
  bool offered_ = false;
};

}  // namespace joulesim
