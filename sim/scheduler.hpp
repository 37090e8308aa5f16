// The scheduling pass: it leads each waiting job through gates, frequency and placement to an offer.
#pragma once

#include <cstdint>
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
  void add_gate(std::unique_ptr<Gate> gate);

  // For a job that has just become pending.
  void enqueue(JobId job);
  // When a gate next wants to be asked, or `never`.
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
  const Offer* offer(const HostFilter& avoid) override;
  void start() override;
  Time promise(JobId job, Time earliest) override;
  [[nodiscard]] bool keeps_promise(const Offer& offer) const override;

  template <class Subject, class Parameter>
  Verdict ask_gates(Verdict (Gate::*judge)(Parameter), const Subject& subject);
  void set_aside(JobId job, const Verdict& verdict);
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
  std::set<std::pair<Time, JobId>> held_;  // Out of the queue until that time.
  Time next_pass_ = never;                 // Asked for by the gate of an offer.
  bool restart_ = false;                   // The job at hand was rejected, which voids what backfill knows.
  IdVector<PoolId, Level> levels_;
  Selection selection_;
  Offer offer_;
  bool offered_ = false;
};

}  // namespace joulesim
