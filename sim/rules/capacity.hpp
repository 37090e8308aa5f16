// Rejects a job that would not fit even on the empty cluster.
#pragma once

#include <algorithm>
#include <string_view>

#include "sim/rules/rules.hpp"

namespace joulesim {

class CapacityGate final : public Process, public Gate {
 public:
  explicit CapacityGate(const State& state);

  [[nodiscard]] bool turns_any_away() const { return !std::ranges::all_of(obstacles_, &std::string_view::empty); }

  Verdict judge_job(JobId job) override {
    const std::string_view obstacle = obstacles_[state_.jobs[job].request];
    return obstacle.empty() ? Verdict::go() : Verdict::reject(obstacle);
  }

 private:
  const State& state_;
  IdVector<RequestId, std::string_view> obstacles_;
};

}  // namespace joulesim
