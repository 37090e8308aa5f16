// What becomes free when, if every running job ends as expected.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/state/run.hpp"

namespace joulesim {

// Most runs end long before their expected end comes near, so each is put in order only when a search gets to it.
class Timeline {
 public:
  // The runs that share one expected end.
  struct Step {
    std::int64_t cores = 0;
    std::vector<const Run*> runs;
  };
  using Steps = std::map<Time, Step>;

  struct Release {
    Time time;
    std::int64_t cores = 0;  // All that are released by then, which may be more than were asked for.
  };

  Timeline() = default;
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  [[nodiscard]] const Steps& steps() const {
    if (horizon_ != never) list_up_to(never);
    return steps_;
  }
  // The first time by which `cores` (at least 1) are released, or `never`. The search resumes where the last one
  // stopped, so its cost follows the change since then and not the number of runs.
  [[nodiscard]] Release first_release_of(std::int64_t cores) const;

  void add(const Run& run);
  void remove(const Run& run);

 private:
  struct Place {
    Steps::iterator step;  // The end for a run beyond the horizon.
    std::size_t index = 0;
    std::int64_t cores = 0;
  };

  struct Unlisted {
    Time end;
    const Run* run = nullptr;
    RunSlot slot;
  };

  [[nodiscard]] bool before_finger(Time time) const { return finger_ == steps_.end() || time < finger_->first; }
  void list(const Unlisted& entry) const;
  void list_up_to(Time horizon) const;
  [[nodiscard]] Time next_horizon() const;

  mutable Time horizon_ = Time::min();  // The runs that end by then are in `steps_`, and the others in `unlisted_`.
  mutable std::vector<Unlisted> unlisted_;
  mutable Steps steps_;
  mutable std::int64_t cores_listed_ = 0;
  mutable std::vector<Steps::node_type> spare_;  // Emptied steps, kept to save allocations.
  mutable IdVector<RunSlot, Place> places_;
  mutable Steps::const_iterator finger_ = steps_.end();
  mutable std::int64_t cores_before_finger_ = 0;
};

}  // namespace joulesim
