// What a synthetic trace is drawn from, and its jobs.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/job.hpp"
#include "models/text/calendar.hpp"

namespace joulesim {

inline constexpr std::size_t hours_in_a_week = 168;

// Each list is drawn from evenly.
struct JobKind {
  std::string name;
  std::string queue;
  double weight = 1;
  std::vector<std::int32_t> cores{1};
  std::vector<std::int32_t> gpus{0};  // On each host.
  bool one_host = true;
  Duration runtime{};  // The median of a log-normal distribution.
  double spread = 1;   // Its sigma.
  Duration max_runtime{};
  Bytes memory;       // For each core.
  double arrays = 0;  // The share of submissions that are.
  std::int32_t max_tasks = 2;
  EnergyPolicy energy_policy = EnergyPolicy::none;  // With any, the kind's name is its energy tag.
  std::string affinity;
  std::string gpu;
};

// What a job needs. A limit of zero is none.
struct JobNeeds {
  std::int32_t cores = 1;
  std::int32_t gpus = 0;
  bool one_host = false;
  Bytes memory;
  Duration runtime{};
  Duration limit{};
};

struct TraceModel {
  std::uint64_t seed = 1;
  Time start;
  // Two of these three.
  std::optional<Duration> span;
  std::optional<std::int64_t> jobs;
  std::optional<double> load;  // Core time over that which the hosts have in the span.
  std::int32_t hosts = 1;
  std::int32_t cores = 1;
  std::int32_t gpus = 0;
  std::vector<double> users;                   // Each one's weight.
  std::array<double, hours_in_a_week> week{};  // The rate of submissions, from Monday 00:00 UTC.
  std::vector<JobKind> kinds;
  std::vector<JobNeeds> specimens;  // Of a fitted model, by size and run time. They replace the draws of its one kind.
};

struct MadeJob {
  struct Stay {
    HostRange hosts;
    std::int32_t cores = 0;
  };

  std::int64_t id = 0;
  std::int32_t task = 0;
  std::int32_t user = 1;
  const JobKind* kind = nullptr;
  JobNeeds needs;
  bool failed = false;
  Time submit;
  Time start = never;
  std::vector<Stay> stays;

  [[nodiscard]] Time end() const { return start + needs.runtime; }
};

inline std::size_t hour_of_week(Time time) {
  constexpr std::int64_t before_the_epoch = 72;  // It was on a Thursday.
  return static_cast<std::size_t>(time.time_since_epoch() / std::chrono::hours{1} + before_the_epoch) % hours_in_a_week;
}

// In order of submit, with whole seconds, and without starts. They point into `model`.
std::vector<MadeJob> draw_jobs(const TraceModel& model);

// Takes the span, load, users, week and specimens from a real workload. The model's hosts are given.
void fit_model(const Workload& workload, const TimeZone& zone, TraceModel& model);

}  // namespace joulesim
