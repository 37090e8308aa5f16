// Users who wait for their results: a submission follows the end of the job that it followed in the record
// (after Zakay and Feitelson, "Preserving user behavior characteristics in trace-based simulation", 2014).
#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "models/notes.hpp"
#include "sim/arrivals/arrivals.hpp"

namespace joulesim {

class Feedback final : public Arrivals {
 public:
  struct Rules {
    Duration longest_thought{};  // After a longer pause, a user comes back at the recorded time.
    double runtime_scale = 1;    // What the record's run times have been multiplied by.
  };

  // It changes the order and the submit times of `workload`, and adds how much later each job came to `delay_seconds`.
  Feedback(const State& state, Workload& workload, const Rules& rules, double& delay_seconds, Notes& notes);

  [[nodiscard]] Time time_of(JobId /*next*/) const override { return due_.empty() ? never : due_.top().first; }
  void settle(JobId next) override;
  void stop_waiting() override;
  void on_over(JobId job) override;

 private:
  using Place = Id<struct PlaceTag>;  // In the record's order.
  static constexpr Place none{UINT32_MAX};

  struct Link {
    JobId job;
    Place before = none;  // The user's submissions on either side of it.
    Place after = none;
    Place awaited = none;  // The user's last job to end between `before` and it.
    Place awaiter = none;
    Duration pause{};  // Since that end, or else since `before`.
    bool submitted = false;
    Time over = never;
  };

  void link_jobs(double runtime_scale, Notes& notes);
  // Once all that it follows has happened.
  void date(Place place);

  const State& state_;
  Workload& workload_;
  Duration longest_thought_;
  double& delay_seconds_;
  IdVector<Place, Link> links_;
  IdVector<JobId, Place> places_;
  std::priority_queue<std::pair<Time, Place>, std::vector<std::pair<Time, Place>>, std::greater<>> due_;
};

}  // namespace joulesim
