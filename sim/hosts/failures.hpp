// Hosts that fail at random, and are repaired.
#pragma once

#include <cstdint>
#include <map>

#include "models/hosts/chance.hpp"
#include "models/hosts/site_plan.hpp"
#include "models/hosts/site_state.hpp"
#include "policies/process.hpp"

namespace joulesim {

// More in one run is an input error.
inline constexpr std::int64_t most_failures = 2'000'000;

// Each host has its own times, whatever the policies. One that is not on at such a time is spared.
class Failures final : public Process {
 public:
  Failures(const State& state, const FailurePlan& plan, SiteState& site)
      : state_(state), plan_(plan), site_(site), chance_{state.seed, Chance::Of::failure} {}

  void begin(Control& control) override;
  [[nodiscard]] bool repeats() const override { return true; }
  void on_timer() override;

 private:
  struct Turn {
    HostId host;
    std::uint64_t nth = 0;
    bool repairs = false;
  };

  void date_failure(Time from, HostId host, std::uint64_t nth);

  const State& state_;
  const FailurePlan& plan_;
  SiteState& site_;
  Chance chance_;
  Control* control_ = nullptr;
  std::multimap<Time, Turn> turns_;
};

}  // namespace joulesim
