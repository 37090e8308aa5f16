// Simulation results from inside hosts: the devices that jobs were bound to, and the time that jobs lost to contention.
#pragma once

#include <cstdint>
#include <vector>

#include "base/ids.hpp"
#include "models/names.hpp"

namespace joulesim {

// The binding of one job on one host. Each Name is a list such as "0-3,8", stored in BindingRecords::texts.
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

// The seconds that a job lost to contention. Each interval counts against the resource that slowed the job most.
struct TimeLost {
  double memory = 0;
  double gpu = 0;
  double network = 0;

  [[nodiscard]] double total() const { return memory + gpu + network; }
};

using ContentionRecords = IdVector<JobId, TimeLost>;

}  // namespace joulesim
