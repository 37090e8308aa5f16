// What a workload's jobs are like.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/job.hpp"

namespace joulesim {

struct LoadProfile {
  // By nearest rank.
  static constexpr std::array<std::size_t, 6> percents{10, 50, 90, 95, 99, 100};
  using Quantiles = std::array<double, percents.size()>;

  struct User {
    std::string name;
    std::int64_t jobs = 0;
    double core_seconds = 0;
  };
  // No job ran or waited.
  struct Gap {
    Time from;
    Duration length{};
  };

  Quantiles cores{}, runtime_seconds{};
  std::optional<Quantiles> wait_seconds;
  std::optional<Quantiles> limit_used;  // Run time over limit, of the jobs that have one.
  std::int64_t jobs_over_limit = 0;
  std::int64_t cores_peak = 0;
  std::vector<User> top_users;  // By core time.
  Duration empty{};             // All gaps together.
  std::vector<Gap> longest_gaps;
};

// A job without a recorded start counts from its submit.
LoadProfile profile_of(const Workload& workload);

}  // namespace joulesim
