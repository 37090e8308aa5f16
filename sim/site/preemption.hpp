// Makes room for the first job in line by suspending or requeueing jobs of the queues that its own preempts.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "models/hosts/site_state.hpp"
#include "models/queues.hpp"
#include "sim/gates/gate.hpp"

namespace joulesim {

// A suspended job resumes on its own hosts. Until then, they take no job of its priority or below.
class Preemption final : public Gate {
 public:
  Preemption(const State& state, std::span<const PreemptionRule> rules, SiteState& site)
      : state_(state), rules_(rules), site_(site) {}

  void begin(Control& control) override { control_ = &control; }
  [[nodiscard]] bool watches_queue() const override { return true; }
  void on_pass(QueueView& queue) override;
  void on_start(const Run& run) override { served_.erase(run.job); }
  void on_pace_change(const Run& run) override;
  void on_end(const Run& run) override { suspended_.erase(run.job); }
  HostFilter bars(JobId job) override;
  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::hosts, "the free hosts are kept for a preempted job");
  }

 private:
  [[nodiscard]] std::vector<const Run*> victims_for(JobId job, const PreemptionRule& rule) const;
  bool make_room(JobId job);

  const State& state_;
  std::span<const PreemptionRule> rules_;
  SiteState& site_;
  Control* control_ = nullptr;
  std::set<JobId> suspended_;
  std::set<JobId> served_;  // Room was made for them, and something else kept them waiting. It is not made again.
};

}  // namespace joulesim
