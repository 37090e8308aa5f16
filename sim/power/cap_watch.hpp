// What follows a cap through time: a pass at each of its changes, and the account of how far it was exceeded.
#pragma once

#include <algorithm>

#include "models/energy/energy_records.hpp"
#include "policies/process.hpp"
#include "sim/energy/power_observer.hpp"

namespace joulesim {

class CapClock final : public Process {
 public:
  CapClock(const State& state, const CapSchedule& schedule) : state_(state), schedule_(schedule) {}

  void begin(Control& control) override {
    control_ = &control;
    on_timer();
  }

  void on_timer() override {
    if (const Time change = schedule_.at(state_.now).until; change != never) control_->wake_at(change, *this);
  }

  [[nodiscard]] bool repeats() const override { return schedule_.is_weekly(); }

 private:
  const State& state_;
  const CapSchedule& schedule_;
  Control* control_ = nullptr;
};

class CapMeter final : public PowerObserver {
 public:
  explicit CapMeter(CapRecords& records) : records_(records) {}

  void cluster_drew(Time from, Time to, Watts power) override {
    while (from < to && !within(power, records_.schedule.lowest())) {
      const auto [cap, change] = records_.schedule.at(from);
      const Time until = std::min(to, change);
      if (!within(power, cap)) {
        records_.time_above += until - from;
        records_.energy_above += (power - cap) * (until - from);
      }
      from = until;
    }
  }

 private:
  CapRecords& records_;
};

}  // namespace joulesim
