// Holds a job until those that it names are over, however they end.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/notes.hpp"
#include "models/records.hpp"
#include "sim/gates/gate.hpp"

namespace joulesim {

class DependencyGate final : public Gate {
 public:
  // `records` grows as jobs are submitted.
  DependencyGate(const State& state, const IdVector<JobId, JobRecord>& records, Notes& notes);

  Verdict judge_job(JobId job) override;

 private:
  // All the jobs with one id, such as the tasks of an array.
  struct Predecessor {
    std::vector<JobId> left;
    std::string reason;
  };

  bool is_over(Predecessor& predecessor) const;

  const State& state_;
  const IdVector<JobId, JobRecord>& records_;
  std::map<std::int64_t, Predecessor> by_id_;
  IdVector<RequestId, std::vector<Predecessor*>> awaited_;
};

}  // namespace joulesim
