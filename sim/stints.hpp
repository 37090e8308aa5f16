// How far each run has come, and when it will end. A stint is a part of a run with constant pace and power.
#pragma once

#include <cstdint>
#include <vector>

#include "models/records.hpp"
#include "sim/energy/ledger.hpp"
#include "sim/estimator.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

class Stints {
 public:
  // What processes have asked of a run. Change it only between two stints.
  struct Terms {
    double pace = 1;
    double pace_beside_neighbours = 1;
    Time earliest_end = Time::min();
  };

  Stints(State& state, const SpeedModel& speed, const Estimator& estimator, Ledger& ledger)
      : state_(state), speed_(speed), estimator_(estimator), ledger_(ledger) {}

  // For a run that has just been given its hosts.
  void begin(const Run& run);
  // Dates the run's end and deadline by its present pace.
  void open(Run& run);
  // Books the work and energy since open().
  void close(Run& run, JobRecord& record);

  Terms& terms(const Run& run) { return progress_[run.slot].terms; }
  [[nodiscard]] Time opened(const Run& run) const { return progress_[run.slot].since; }
  [[nodiscard]] bool has_done_its_work(const Run& run) const { return progress_[run.slot].end <= state_.now; }
  // Of recorded run time, when its last stint closed.
  [[nodiscard]] Duration work_left(const Run& run) const {
    return Duration{std::llrint(progress_[run.slot].work_left)};
  }

  // When the next run ends, is killed or is to be launched, or `never`.
  Time next_end() {
    while (!ends_.empty() && ends_.front().edition != progress_[ends_.front().slot].edition) drop_next();
    return ends_.empty() ? never : ends_.front().time;
  }
  // The run of next_end().
  Run& take_next();

  // Gives a later expected end to each run that has outlived its own.
  void correct_estimates();

 private:
  // What policies must not see of a run.
  struct Progress {
    double work_left = 0;      // Microseconds of recorded run time.
    double limit_left = 0;     // Microseconds of the limit as it was asked for.
    double estimate_left = 0;  // Likewise. Negative once it is outlived.
    std::size_t corrections = 0;
    Terms terms;
    double stretch = 1;
    Duration delay{};  // What the earliest end adds to the end of its computing.
    Time since;
    Time end;
    std::uint64_t edition = 0;  // Changes with each stint, which voids the end that was dated before.
  };

  struct End {
    Time time;
    JobId job;
    RunSlot slot;
    std::uint64_t edition = 0;

    bool operator>(const End& other) const { return time != other.time ? time > other.time : job > other.job; }
  };

  void drop_next();
  [[nodiscard]] Duration delay_of(const Run& run) const;
  [[nodiscard]] Time expected_end(const Run& run) const;

  State& state_;
  const SpeedModel& speed_;
  const Estimator& estimator_;
  Ledger& ledger_;
  IdVector<RunSlot, Progress> progress_;
  std::vector<End> ends_;  // A heap.
};

}  // namespace joulesim
