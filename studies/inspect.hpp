// What a scenario's traces hold, without simulating them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/dependency_target.hpp"
#include "scenario/scenario.hpp"

namespace joulesim {

// Descriptive statistics of a workload.
struct LoadProfile {
  // The percentiles that are reported, by nearest rank.
  static constexpr std::array<std::size_t, 6> percents{10, 50, 90, 95, 99, 100};
  using Quantiles = std::array<double, percents.size()>;

  struct User {
    std::string name;
    std::int64_t jobs = 0;
    double core_seconds = 0;
  };
  // A period in which no job ran or waited.
  struct Gap {
    Time from;
    Duration length{};
  };

  Quantiles cores{}, runtime_seconds{};
  std::optional<Quantiles> wait_seconds;
  std::optional<Quantiles> limit_used;  // Run time divided by the time limit, over the jobs that have a limit.
  std::int64_t jobs_over_limit = 0;
  std::int64_t cores_peak = 0;
  std::vector<User> top_users;  // The users with the most core time, the largest first.
  Duration empty{};             // The total length of all gaps.
  std::vector<Gap> longest_gaps;
};

struct Inspection {
  std::string format;  // "mixed" when the files differ.
  std::int64_t records = 0;
  std::int64_t jobs = 0;
  std::int64_t jobs_with_limit = 0;
  std::int32_t widest_job = 0;  // In cores.
  double core_seconds = 0;
  std::int64_t users = 0;
  Time first_submit;
  Time last_end;  // A job without a recorded start is taken to start at its submit time.
  std::map<std::string_view, std::int64_t> skipped;
  std::vector<FileReport> files;
  LoadProfile load;
  DependencyCounts dependencies;
};

Inspection inspect(Scenario& scenario, const ReadOptions& options);

}  // namespace joulesim
