// The state from which a simulation starts, if that is not an empty cluster. A warm start and a scheduler's snapshot
// both use it. It is about the first jobs of the workload, whose Job::submit is the time at which the run begins.
#pragma once

#include <vector>

#include "models/job.hpp"

namespace joulesim {

struct InitialState {
  enum class Status : std::uint8_t { pending, running, suspended };

  struct HostShare {
    HostId host;
    std::int32_t slots = 0;  // 0 if that is not known.
  };

  struct Entry {
    Status status = Status::pending;
    Time submitted;      // When the job was really submitted.
    Duration elapsed{};  // How long it has run already. Its run time and limit in the workload are what is left.
    std::vector<HostShare> hosts;  // Where it is running, as far as that is known.
  };

  IdVector<JobId, Entry> jobs;
  std::vector<PastRun> history;
};

}  // namespace joulesim
