// Hosts that fail at random, and are repaired.
#pragma once

#include <cstdint>
#include <map>

#include "features/site/eviction.hpp"
#include "models/hosts/host_random.hpp"
#include "models/hosts/site_config.hpp"
#include "models/hosts/site_state.hpp"
#include "policies/process.hpp"
#include "text/error.hpp"
#include "text/format.hpp"

namespace joulesim {

// Each host has its own failure times, independent of the policies. A host fails at such a time only if it is on.
class Failures final : public Process {
 public:
  Failures(const State& state, const FailureConfig& config, SiteState& site)
      : state_(state), config_(config), site_(site), random_{state.seed, HostRandom::Of::failure} {}

  void begin(Control& control) override {
    control_ = &control;
    for (const HostId host : config_.hosts) schedule_failure(state_.now, host, 0);
    if (!turns_.empty()) control.wake_at(turns_.begin()->first, *this);
  }

  [[nodiscard]] bool repeats() const override { return true; }

  void on_timer() override {
    while (turns_.begin()->first <= state_.now) {
      const auto [host, nth, repairs] = turns_.extract(turns_.begin()).mapped();
      if (repairs) {
        control_->set_closed({host, host + 1}, CloseReason::down, false);
        continue;
      }
      if (std::ssize(site_.failures) == most_failures)
        throw InputError("", "hosts fail over " + format_count(most_failures, "time"), "Give a longer failures.mtbf.");
      if (state_.hosts[host].is_on()) {
        evict(state_, *control_, host, config_.jobs, "lost its host");
        control_->set_closed({host, host + 1}, CloseReason::down, true);
        site_.failures.push_back(state_.now);
        turns_.emplace(state_.now + config_.repair, Turn{host, nth, true});
      }
      schedule_failure(state_.now + config_.repair, host, nth + 1);
    }
    control_->wake_at(turns_.begin()->first, *this);
  }

 private:
  struct Turn {
    HostId host;
    std::uint64_t nth = 0;
    bool repairs = false;
  };

  void schedule_failure(Time from, HostId host, std::uint64_t nth) {
    turns_.emplace(from + random_.wait(config_.mean_time_between, host, nth), Turn{host, nth});
  }

  const State& state_;
  const FailureConfig& config_;
  SiteState& site_;
  HostRandom random_;
  Control* control_ = nullptr;
  std::multimap<Time, Turn> turns_;
};

}  // namespace joulesim
