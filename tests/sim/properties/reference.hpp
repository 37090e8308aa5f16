// A scheduler to compare joulesim with. It follows docs/model.md and docs/scheduling.md, shares no code with the
// program, and keeps no index or cache: what is free is counted afresh for every question.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace joulesim::reference {

using Micros = std::int64_t;
inline constexpr Micros second = 1'000'000;
inline constexpr Micros none = -1;

// Its frequencies are 2 GHz, the default, and 1 GHz.
struct Pool {
  int count = 1;
  int cores = 1;
  int memory = 0;  // GiB, as everywhere here.
  int gpus = 0;
  double speed = 1;
  double idle_watts = 0;
  double busy_watts_at_1 = 0;
  double busy_watts_at_2 = 0;
};
inline constexpr double gpu_idle_watts = 20;
inline constexpr double gpu_busy_watts = 150;

struct Job {
  Micros submit = 0;
  Micros runtime = 0;
  Micros limit = none;
  int cores = 1;
  int hosts = 0;  // 0 for any number.
  int memory_per_core = 0;
  int gpus = 0;  // On each host.
  bool exclusive = false;
};

// Texts are values of the scenario's keys.
struct Site {
  std::vector<Pool> pools;
  std::vector<Job> jobs;  // In order of submission.
  std::string priority, backfill, placement;
  std::string order = "priority";  // Of `easy`.
  int depth = INT32_MAX;           // Of `conservative`, which here counts only cores.
  std::string estimates, overrun, limits;
  int ghz = 2;
  double beta = 1;
  double activity = 1;
};

struct Fate {
  std::string state = "rejected";
  Micros start = none;
  Micros end = none;
  std::vector<int> cores;  // On each host of the cluster.
  double joules = 0;
};

struct Schedule {
  std::vector<Fate> jobs;
  std::vector<double> host_joules;  // From the first submit to the last end.
};

Schedule simulate(const Site& site);

}  // namespace joulesim::reference
