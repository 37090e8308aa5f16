// Gives the first pass to the jobs that were running when a warm start's window opened, whatever their priority.
#pragma once

#include "sim/gates/gate.hpp"

namespace joulesim {

class WarmStartGate final : public Gate {
 public:
  explicit WarmStartGate(const State& state) : state_(state) {}

  void begin(Control& control) override { control_ = &control; }
  [[nodiscard]] bool watches_queue() const override { return true; }

  Verdict judge_job(JobId job) override {
    if (placed_ || state_.jobs[job].carried == Carried::running) return Verdict::go();
    return Verdict::wait(Cause::priority, "the jobs that were already running go first");
  }

  void on_pass(QueueView& /*queue*/) override {
    if (!std::exchange(placed_, true)) control_->wake_at(state_.now, *this);
  }

 private:
  const State& state_;
  Control* control_ = nullptr;
  bool placed_ = false;
};

}  // namespace joulesim
