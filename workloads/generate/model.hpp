// The statistical model behind a synthetic trace, and the jobs drawn from it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/job.hpp"
#include "text/calendar.hpp"

namespace joulesim {

inline constexpr std::size_t hours_in_a_week = 168;

// A class of jobs. A job's cores and GPUs are drawn uniformly from the lists.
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
  double arrays = 0;  // The fraction of submissions that are job arrays.
  std::int32_t max_tasks = 2;
  EnergyPolicy energy_policy = EnergyPolicy::none;  // If set, `name` is also the jobs' energy tag.
  std::string affinity;
  std::string gpu;
};

// A job's request and run time. A limit of zero means no limit.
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
  // Give two of `span`, `jobs` and `load`; the third follows from them.
  std::optional<Duration> span;
  std::optional<std::int64_t> jobs;
  std::optional<double> load;  // Offered load: the jobs' core time divided by the hosts' capacity over the span.
  std::int32_t hosts = 1;
  std::int32_t cores = 1;
  std::int32_t gpus = 0;
  std::vector<double> users;                   // Each user's relative share of the submissions.
  std::array<double, hours_in_a_week> week{};  // Relative submission rate by hour, from Monday 00:00 UTC.
  std::vector<JobKind> kinds;
  std::vector<JobNeeds> samples;  // A fitted model draws these real jobs instead. Sorted by cores and run time.
};

struct SyntheticJob {
  struct HostShare {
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
  std::vector<HostShare> stays;

  [[nodiscard]] Time end() const { return start + needs.runtime; }
};

inline std::size_t hour_of_week(Time time) {
  constexpr std::int64_t before_the_epoch = 72;  // Hours since Monday: 1 January 1970 was a Thursday.
  return static_cast<std::size_t>(time.time_since_epoch() / std::chrono::hours{1} + before_the_epoch) % hours_in_a_week;
}

// Returns jobs in submit order, with times in whole seconds and no start times. Each job's `kind` points into `model`.
std::vector<SyntheticJob> draw_jobs(const TraceModel& model);

// Sets the model's span, load, users, week and specimens from a real workload. Set `hosts` and `cores` first.
void fit_model(const Workload& workload, const TimeZone& zone, TraceModel& model);

}  // namespace joulesim
