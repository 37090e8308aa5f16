// Closes a pool's hosts to new jobs outside its dispatch windows. Running jobs continue.
#pragma once

#include <utility>

#include "policies/process.hpp"

namespace joulesim {

class DispatchWindow final : public Process {
 public:
  DispatchWindow(const State& state, PoolId pool) : state_(state), pool_(pool) {}

  void begin(Control& control) override {
    control_ = &control;
    on_timer();
  }

  [[nodiscard]] bool repeats() const override { return true; }

  void on_timer() override {
    const auto [open, until] = state_.cluster.pool(pool_).rules.dispatch_window.at(state_.now, state_.zone);
    if (std::exchange(open_, open) != open)
      control_->set_closed(state_.cluster.hosts(pool_), CloseReason::window, !open);
    control_->wake_at(until, *this);
  }

 private:
  const State& state_;
  PoolId pool_;
  Control* control_ = nullptr;
  bool open_ = true;
};

}  // namespace joulesim
