// The scheduling pass: it leads each waiting job through gates, frequency and placement to an offer.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "models/cluster/demand.hpp"
#include "policies/frequency/control.hpp"
#include "policies/placement/selection.hpp"
#include "policies/registry.hpp"
#include "sim/execution.hpp"
#include "sim/gates/gate.hpp"

namespace joulesim {

class Scheduler final : private Pass {
 public:
  Scheduler(const State& state, const SpeedModel& speed, Execution& execution, const PolicyChoices& choices,
            Audience& audience, Notes& notes);

  [[nodiscard]] const FrequencyControl& frequencies() const { return frequencies_; }
  [[nodiscard]] const Shares* shares() const { return priority_->shares(); }
  Standings standings();
  void add_gate(std::unique_ptr<Gate> gate);

  // For a job that has just become pending.
  void enqueue(JobId job);
  // When a pass is next due although nothing happens, or `never`.
  [[nodiscard]] Time next_recall() const;
  void run_pass();
  // Ends the jobs that still wait as `unfinished`.
  void give_up();

 private:
  struct Want {
    Demand demand;
    std::uint64_t failed_at = 0;  // Vacancy::releases() when it last did not fit.
  };

  std::optional<JobId> next(const Sieve& sieve) override;
  bool turn_to(JobId job) override;
  const Offer* offer(const HostFilter& avoid) override;
  const Offer* offer_within(const HostRoom& room) override;
  void start() override;
  [[nodiscard]] Duration longest_estimate(JobId job) const override;
  void call_again_at(Time time) override { next_pass_ = std::min(next_pass_, time); }
  Time promise(JobId job, Time earliest) override;
  [[nodiscard]] bool keeps_promise(const Offer& offer) const override;

  template <class Subject, class Parameter>
  Verdict ask_gates(Verdict (Gate::*question)(Parameter), const Subject& subject, Verdict strictest = {});
  Verdict judge(JobId job) { return ask_gates(&Gate::judge_job, job, priority_->judge(job)); }
  // Sets the job aside if its gates say so.
  bool lets_go(JobId job);
  void dequeue(JobId job);
  void set_aside(JobId job, const Verdict& verdict);
  [[nodiscard]] bool any_job_might_fit() const;
  [[nodiscard]] Time cycle_from(Time time) const;
  [[nodiscard]] Duration estimate_at(JobId job, double stretch) const;
  const Offer* make_offer(HostFilter avoid, const HostRoom* room);
  bool place(const HostFilter& avoid);
  Verdict judge_placed();
  Verdict try_each_pool(const HostFilter& avoid, Verdict verdict);

  const State& state_;
  const SpeedModel& speed_;
  Execution& execution_;
  Audience& audience_;
  std::unique_ptr<Priority> priority_;
  std::unique_ptr<Backfill> backfill_;
  std::unique_ptr<Placement> placement_;
  FrequencyControl frequencies_;
  std::vector<std::unique_ptr<Gate>> gates_;

  IdVector<RequestId, Want> wants_;
  IdVector<JobId, std::uint8_t> queued_;
  std::map<std::int32_t, std::int64_t> queued_by_cores_;
  Time last_cycle_ = Time::min();
  std::set<std::pair<Time, JobId>> held_;  // Out of the queue until that time.
  Time next_pass_ = never;
  bool restart_ = false;            // The job at hand was rejected, which voids what backfill knows.
  bool out_of_order_ = false;       // Priority's cursor must be rewound.
  const HostRoom* room_ = nullptr;  // For the offer at hand.
  IdVector<PoolId, Level> levels_;
  Selection selection_;
  Offer offer_;
  bool offered_ = false;
};

}  // namespace joulesim
