// Leads one job through frequency, placement and the gates of offers.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "policies/frequency/control.hpp"
#include "policies/placement/selection.hpp"
#include "sim/audience.hpp"
#include "sim/gates/all_gates.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

class OfferMaker {
 public:
  OfferMaker(const State& state, const SpeedModel& speed, AllGates& gates, const PolicyChoices& choices, Notes& notes);

  void join(Audience& audience);

  [[nodiscard]] const FrequencyControl& frequencies() const { return frequencies_; }
  // See Pass.
  [[nodiscard]] Duration longest_estimate(JobId job) const;

  // Nothing if the job does not fit. `room` may be null. See Selection.
  std::optional<Verdict> make(JobId job, const HostFilter& avoid, const HostRoom* room);
  // After a verdict of go.
  [[nodiscard]] const Offer& offer() const { return offer_; }

 private:
  struct Want {
    Demand demand;
    std::uint64_t failed_at = 0;  // Vacancy::releases() when it last did not fit.
  };

  [[nodiscard]] Duration estimate_at(JobId job, double stretch) const;
  bool place_on_unused_gpus(const HostFilter& avoid);
  void limit_room(HostLimit limit, const HostRoom* room);
  [[nodiscard]] Time ready_time() const;
  bool place(const HostFilter& avoid);
  bool select(const Demand& demand, const HostFilter& avoid, bool may_wake);
  bool select_in_one_band(const Demand& demand, const HostFilter& avoid);
  [[nodiscard]] bool nothing_more_can_be_free() const;
  Verdict judge_placed();
  Verdict try_each_pool(const HostFilter& avoid, Verdict verdict);

  const State& state_;
  const SpeedModel& speed_;
  AllGates& gates_;
  std::unique_ptr<Placement> placement_;
  FrequencyControl frequencies_;
  IdVector<RequestId, Want> wants_;
  IdVector<PoolId, Level> levels_;
  Selection selection_;
  const HostRoom* room_ = nullptr;
  HostRoom limited_room_;
  HostFilter outside_band_;  // The selection refers to it.
  bool mixes_as_last_resort_ = false;
  Offer offer_;
};

}  // namespace joulesim
