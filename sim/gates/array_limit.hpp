// Lets only so many tasks of an array run at a time.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "sim/gates/gate.hpp"

namespace joulesim {

class ArrayLimitGate final : public Gate {
 public:
  explicit ArrayLimitGate(const State& state) : state_(state) {}

  Verdict judge_job(JobId job) override {
    const Request& request = state_.jobs.request(job);
    if (request.array_limit == 0 || running_[request.array] < request.array_limit) return Verdict::go();
    return Verdict::wait(Cause::quota, "as many tasks of its array run as it allows");
  }
  void on_start(const Run& run) override { count(run.job, 1); }
  void on_end(const Run& run) override { count(run.job, -1); }

 private:
  void count(JobId job, std::int32_t change) {
    if (const Request& request = state_.jobs.request(job); request.array_limit > 0) running_[request.array] += change;
  }

  const State& state_;
  std::unordered_map<std::int64_t, std::int32_t> running_;
};

}  // namespace joulesim
