// The figures of a run, for all jobs and for each user.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "models/cluster/fleet.hpp"
#include "models/energy/energy_records.hpp"
#include "models/job.hpp"
#include "models/ranks.hpp"
#include "models/records.hpp"

namespace joulesim {

inline constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

inline constexpr Duration usual_slowdown_bound = std::chrono::seconds{10};

// In seconds, over the jobs that started, and NaN if none did.
struct Waits {
  double mean = no_figure;
  double p95 = no_figure;  // By nearest rank.
  double max = no_figure;
  double recorded_mean = no_figure;  // Over those of them whose record has a start.
};

// Of so many in order, by nearest rank.
constexpr std::size_t place_of_p95(std::size_t count) { return place_of_percentile(count, 95); }

// The times from submit to end of jobs that started, in seconds. Its figures are NaN without any.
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
  // Each job counts by its cores x run time.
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
  std::int64_t jobs_carried = 0;  // Into a warm start. They have no part in waits and responses.
  double core_seconds = 0;
  double work_core_seconds = 0;  // Of the jobs that are done, by their recorded run times.
  Duration makespan{};
  std::vector<FleetRecord> fleet;
  double utilization = 0;  // Of the fleet's cores, and NaN if it has none.
  double cloud_core_seconds = 0;
  Joules cloud_energy;
  Duration slowdown_bound = usual_slowdown_bound;
  Waits waits;
  double bounded_slowdown_mean = no_figure;
  Responses responses;
  double ghz_mean = no_figure;     // Over core time.
  std::vector<UserSummary> users;  // By name.
};

Summary summarize(const Cluster& cluster, const Workload& workload, const Records& records,
                  const std::optional<Bill>& bill, Duration slowdown_bound);

// `busy` seconds as a share of those that there were. NaN if time went by without any.
double share_of_capacity(double busy, double capacity, Duration length);

}  // namespace joulesim
