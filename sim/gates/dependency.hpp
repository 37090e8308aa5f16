// Holds a job until those that it names are over, however they end.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/notes.hpp"
#include "sim/gates/gate.hpp"

namespace joulesim {

class DependencyGate final : public Gate {
 public:
  DependencyGate(const State& state, Notes& notes);

  Verdict judge_job(JobId job) override;
  void on_over(JobId job) override;

 private:
  // All the jobs with one id, such as the tasks of an array.
  struct Predecessor {
    std::int64_t left = 0;
    std::string reason;
  };

  const State& state_;
  std::map<std::int64_t, Predecessor> by_id_;
  IdVector<RequestId, std::vector<Predecessor*>> awaited_;
};

}  // namespace joulesim
