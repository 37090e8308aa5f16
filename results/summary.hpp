// The summary statistics of a run, for all jobs and for each user.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "base/percentiles.hpp"
#include "models/cluster/fleet.hpp"
#include "models/energy/energy_records.hpp"
#include "models/job.hpp"
#include "models/records.hpp"

namespace joulesim {

inline constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

inline constexpr Duration usual_slowdown_bound = std::chrono::seconds{10};

// Seconds from submit to start, over the jobs that started. They are NaN if no job started.
struct Waits {
  double mean = no_figure;
  double p95 = no_figure;  // By nearest rank.
  double max = no_figure;
  double recorded_mean = no_figure;  // The mean wait in the trace, over those jobs that have a recorded start.
};

// Returns the index of the 95th percentile among `count` sorted values, by nearest rank.
constexpr std::size_t place_of_p95(std::size_t count) { return place_of_percentile(count, 95); }

// Accumulates response times (submit to end) of started jobs, in seconds. The means are NaN if no job was added.
class Responses {
 public:
  // A job's slowdown divides by its recorded run time, or by `slowdown_bound` seconds if that is longer.
  Responses() = default;
  explicit Responses(double slowdown_bound) : slowdown_bound_(slowdown_bound) {}

  void add(double cores, double run, double recorded_run, double response) {
    ++count_;
    sum_ += response;
    slowdowns_ += std::max(1.0, response / std::max(recorded_run, slowdown_bound_));
    area_ += cores * run;
    weighted_ += cores * run * response;
  }

  [[nodiscard]] double mean() const { return count_ > 0 ? sum_ / count_ : no_figure; }
  [[nodiscard]] double bounded_slowdown() const { return count_ > 0 ? slowdowns_ / count_ : no_figure; }
  // The mean response time, with each job weighted by its cores x run time.
  [[nodiscard]] double area_weighted() const { return area_ > 0 ? weighted_ / area_ : no_figure; }

 private:
  double slowdown_bound_ = to_seconds(usual_slowdown_bound);
  double count_ = 0;
  double sum_ = 0;
  double slowdowns_ = 0;
  double area_ = 0;
  double weighted_ = 0;
};

inline double for_a_core_hour(Joules energy, double core_seconds) {
  return core_seconds > 0 ? energy.value / (core_seconds / 3600) : no_figure;
}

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
  std::int64_t jobs_carried = 0;  // Jobs carried into a warm start. Waits and responses leave them out.
  double core_seconds = 0;
  double work_core_seconds = 0;  // Cores x recorded run time, summed over the jobs that completed.
  Duration makespan{};
  std::vector<FleetRecord> fleet;
  double utilization = 0;  // The busy share of the site's own (not cloud) cores. NaN if it has none.
  double cloud_core_seconds = 0;
  Joules cloud_energy;
  Duration slowdown_bound = usual_slowdown_bound;
  Waits waits;
  double bounded_slowdown_mean = no_figure;
  Responses responses;
  double ghz_mean = no_figure;     // Weighted by core time.
  std::vector<UserSummary> users;  // Sorted by name.
};

Summary summarize(const Cluster& cluster, const Workload& workload, const Records& records,
                  const std::optional<Bill>& bill, Duration slowdown_bound);

// Returns busy / capacity, both in resource-seconds. Without capacity, it returns NaN, or 0 if `length` is 0 too.
double share_of_capacity(double busy, double capacity, Duration length);

}  // namespace joulesim
