// The queue of waiting jobs, and the pass over it that the backfill policy leads.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "policies/registry.hpp"
#include "sim/execution.hpp"
#include "sim/hindrance.hpp"
#include "sim/offer_maker.hpp"

namespace joulesim {

class Scheduler final : public QueueView, private Pass {
 public:
  Scheduler(const State& state, const SpeedModel& speed, Execution& execution, const PolicyChoices& choices,
            Audience& audience, Notes& notes);

  [[nodiscard]] const FrequencyControl& frequencies() const { return offers_.frequencies(); }
  [[nodiscard]] const Shares* shares() const { return priority_->shares(); }
  Standings standings();
  // For a job that is pending and not staged, between instants. It leaves the queue as it is.
  Hindrance hindrance(JobId job);
  void add_gate(Gate& gate) { gates_.add(gate); }
  std::optional<JobId> head() override;
  std::vector<Reservation> reservations() override;

  // For a job that has just become pending.
  void enqueue(JobId job);
  // When a pass is next due although nothing happens, or `never`.
  [[nodiscard]] Time next_recall() const;
  // The backfill policy's next timer, or `never`. Unless a job might start by it, it is not part of next_recall().
  [[nodiscard]] Time next_timer() const { return timers_.empty() ? never : *timers_.begin(); }
  // False if the pass has to wait for its cycle.
  bool run_pass();
  // Once nothing more will happen. Throws PolicyError if a policy from outside leaves a job that could run.
  void blame_for_standstill();
  // Ends the jobs that still wait as `unfinished`.
  void give_up();

 private:
  std::optional<JobId> next(const Sieve& sieve) override;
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
  // Sets the job aside if its gates say so.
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
  std::set<std::pair<Time, JobId>> held_;  // Out of the queue until that time.
  Time next_pass_ = never;
  std::set<Time> timers_;
  bool timer_is_due_ = false;  // It rang, and the policy has had no pass since.
  bool pass_put_off_ = false;  // Until its cycle.
  bool restart_ = false;       // The job at hand was rejected, which voids what backfill knows.
  bool out_of_order_ = false;  // Priority's cursor must be rewound.
  bool surveying_ = false;     // The head is wanted even if nothing can start.
  JobId at_hand_;
  bool offered_ = false;
};

}  // namespace joulesim
