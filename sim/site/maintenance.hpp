// Keeps a job off hosts whose maintenance begins before its limit would end.
#pragma once

#include <span>
#include <vector>

#include "models/hosts/site_plan.hpp"
#include "policies/frequency/control.hpp"
#include "sim/gates/gate.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

class MaintenanceGate final : public Gate {
 public:
  MaintenanceGate(const State& state, const SpeedModel& speed, const FrequencyControl& frequencies,
                  std::span<const SiteEvent> events);

  HostFilter bars(JobId job) override;
  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::hosts, "its hosts would not be done before maintenance");
  }
  Verdict judge_offer(const Offer& offer) override;
  Time promise(JobId job, Time earliest) override;

 private:
  struct Outage {
    Time from;
    Time to;
    IdVector<HostId, std::uint8_t> hosts;
  };

  // On the slowest pool that it could get.
  [[nodiscard]] Duration longest_limit(JobId job) const;
  [[nodiscard]] std::vector<const Outage*> outages_within(Time from, Time to) const;

  const State& state_;
  const SpeedModel& speed_;
  const FrequencyControl& frequencies_;
  std::vector<Outage> outages_;
};

}  // namespace joulesim
