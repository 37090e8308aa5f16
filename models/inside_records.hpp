// What a run leaves behind about the inside of hosts: where jobs were bound, and what sharing cost them.
#pragma once

#include <cstdint>
#include <vector>

#include "models/ids.hpp"
#include "models/names.hpp"

namespace joulesim {

// A job on one host. Each Name is a list such as "0-3,8".
struct BindingRecord {
  JobId job;
  HostId host;
  std::int32_t attempt = 0;
  Name cores;
  Name cores_held;
  Name cpuset;
  Name sockets;
  Name numa_nodes;
  Name memory;
  Name gpus;
  Name mig;
};

struct BindingRecords {
  std::vector<BindingRecord> rows;  // In order of start.
  Names texts;
};

// In seconds, by what held the job back most at the time.
struct TimeLost {
  double memory = 0;
  double gpu = 0;
  double network = 0;

  [[nodiscard]] double total() const { return memory + gpu + network; }
};

using ContentionRecords = IdVector<JobId, TimeLost>;

}  // namespace joulesim
