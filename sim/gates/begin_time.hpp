// Holds a job until the earliest start that it asked for.
#pragma once

#include "sim/gates/gate.hpp"

namespace joulesim {

class BeginTimeGate final : public Gate {
 public:
  explicit BeginTimeGate(const State& state) : state_(state) {}

  Verdict judge_job(JobId job) override {
    const Time begin = state_.jobs.request(job).begin;
    return begin <= state_.now ? Verdict::go() : Verdict::wait(Cause::begin, "its begin time has not come", begin);
  }

 private:
  const State& state_;
};

}  // namespace joulesim
