// Holds a job until those that it names are over, however they end, or have started if that is all it asks.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/awaited.hpp"
#include "sim/gates/gate.hpp"

namespace joulesim {

class DependencyGate final : public Gate {
 public:
  explicit DependencyGate(const State& state);

  void begin(Control& control) override { control_ = &control; }
  Verdict judge_job(JobId job) override;
  void on_submit(JobId job) override;
  void on_start(const Run& run) override { settle(run.job, true); }
  void on_over(JobId job) override;

 private:
  // All the jobs of one name, such as the tasks of an array.
  struct Predecessor {
    std::int64_t count = 0;
    std::int64_t submitted = 0;
    std::int64_t settled = 0;
    Time last_settled = Time::min();
    std::string reason;
  };

  template <class Change>
  void for_those_of(JobId job, bool only_start, Change change);
  void settle(JobId job, bool only_start);

  const State& state_;
  Control* control_ = nullptr;
  std::map<Awaited, Predecessor> named_;
  IdVector<RequestId, std::vector<const Predecessor*>> awaited_;
  IdVector<JobId, std::uint8_t> has_started_;
};

}  // namespace joulesim
