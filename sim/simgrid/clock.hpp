// SimGrid's engine, as the clock that jobs share with SimGrid's own activities.
#pragma once

#include <memory>

#include "models/units.hpp"

namespace simgrid::s4u {
class Engine;
}

namespace joulesim {

// Dates stay integers on our side. SimGrid's are doubles, so they count from `origin` to keep their digits.
class Clock {
 public:
  // Whatever has activities in the engine holds one. Without any, advance_to() has nothing to do.
  struct Follower {
    Follower();
    Follower(const Follower&) = delete;
    Follower& operator=(const Follower&) = delete;
    ~Follower();
  };

  explicit Clock(Time origin);
  ~Clock();

  [[nodiscard]] simgrid::s4u::Engine& engine() const { return *engine_; }
  [[nodiscard]] double date_of(Time time) const { return to_seconds(time - origin_); }
  void advance_to(Time time);

 private:
  std::unique_ptr<simgrid::s4u::Engine> engine_;
  Time origin_;
};

}  // namespace joulesim
