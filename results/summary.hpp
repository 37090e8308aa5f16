// The figures of a run, for all jobs and for each user.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/energy/energy_records.hpp"
#include "models/job.hpp"
#include "models/records.hpp"

namespace joulesim {

inline constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

// In seconds, over the jobs that started, and NaN if none did.
struct Waits {
  double mean = no_figure;
  double p95 = no_figure;  // By nearest rank.
  double max = no_figure;
  double recorded_mean = no_figure;  // Over those of them whose record has a start.
};

struct UserSummary {
  Name user;
  std::int64_t jobs = 0;
  double core_seconds = 0;
  Joules energy;
  Waits waits;
  Bill::Share bill;
};

struct Summary {
  std::int64_t jobs = 0;
  std::int64_t jobs_done = 0;
  std::int64_t jobs_killed = 0;
  std::int64_t jobs_rejected = 0;
  std::int64_t jobs_unfinished = 0;
  double core_seconds = 0;
  Duration makespan{};
  double utilization = 0;
  Waits waits;
  double bounded_slowdown_mean = no_figure;
  double ghz_mean = no_figure;     // Over core time.
  std::vector<UserSummary> users;  // By name.
};

Summary summarize(const Cluster& cluster, const Workload& workload, const Records& records,
                  const std::optional<Bill>& bill);

}  // namespace joulesim
