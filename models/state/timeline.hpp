// The running jobs in order of expected end. Backfill finds shadow times here. Preempted jobs are left out.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/state/running_job.hpp"

namespace joulesim {

// Most jobs end long before their expected end, so a job is sorted into the timeline only when a search reaches it.
class Timeline {
 public:
  // The jobs that share one expected end, and the cores that they hold together.
  struct Step {
    std::int64_t cores = 0;
    std::vector<const RunningJob*> running;
  };
  using Steps = std::map<Time, Step>;

  struct Release {
    Time time;
    std::int64_t cores = 0;  // All cores released by `time`, which may be more than were asked for.
  };

  Timeline() = default;
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  // Returns all expected ends in time order, first sorting any jobs that are not sorted yet.
  [[nodiscard]] const Steps& steps() const {
    if (horizon_ != never) list_up_to(never);
    return steps_;
  }
  // Returns the first time by which running jobs release `cores` cores (at least 1), or `never`. The search resumes
  // where the last one stopped (`finger_`), so its cost depends on the changes since then, not on the number of jobs.
  [[nodiscard]] Release first_release_of(std::int64_t cores) const;

  void add(const RunningJob& run);
  void remove(const RunningJob& run);

 private:
  struct Place {
    Steps::iterator step;  // steps_.end() for a job that is still in `unlisted_`.
    std::size_t index = 0;
    std::int64_t cores = 0;
  };

  struct Unlisted {
    Time end;
    const RunningJob* run = nullptr;
    RunningSlot slot;
  };

  [[nodiscard]] bool before_finger(Time time) const { return finger_ == steps_.end() || time < finger_->first; }
  void list(const Unlisted& entry) const;
  void list_up_to(Time horizon) const;
  [[nodiscard]] Time next_horizon() const;

  mutable Time horizon_ = Time::min();  // Jobs expected to end by then are in `steps_`, the others in `unlisted_`.
  mutable std::vector<Unlisted> unlisted_;
  mutable Steps steps_;
  mutable std::int64_t cores_listed_ = 0;
  mutable std::vector<Steps::node_type> spare_;  // Emptied steps, kept to save allocations.
  mutable IdVector<RunningSlot, Place> places_;
  mutable Steps::const_iterator finger_ = steps_.end();
  mutable std::int64_t cores_before_finger_ = 0;
};

}  // namespace joulesim
