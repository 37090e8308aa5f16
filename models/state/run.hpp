// Running jobs, as a scheduler sees them.
#pragma once

#include <deque>
#include <limits>
#include <vector>

#include "models/cluster/allocation.hpp"

namespace joulesim {

using RunSlot = Id<struct RunSlotTag>;

// Why a job is suspended. One that is preempted gives up what it holds until it resumes.
enum class Stop : std::uint8_t { user = 1, lock = 2, preempted = 4 };

struct Run {
  JobId job;
  Name queue;    // Empty for the job's own.
  RunSlot slot;  // Reused after the run, so it suits small tables of per-run data.
  Time start;
  Time deadline;          // When its limit runs out. The true end is no later, and is not shown.
  Time expected_end;      // By its estimate. No later than the deadline.
  double cpu_load = 0;    // The CPU seconds that it really uses in a second.
  double pace = 1;        // Seconds of recorded run time that it computes in a second.
  Time computed = never;  // When its computing ended, once it has and something keeps the job from ending.
  Allocation allocation;
  bool suspended = false;  // It computes nothing, since it is staged or stopped.
  bool staged = false;     // It holds its hosts and waits for some to wake. `start` is when they should have.
  std::uint8_t stops = 0;
  bool completed = false;  // At its end: it did all its work.

  [[nodiscard]] bool is_stopped_by(Stop stop) const { return (stops & static_cast<std::uint8_t>(stop)) != 0; }
};

// Runs keep their address, and a finished run's memory serves the next.
class Runs {
 public:
  explicit Runs(std::size_t jobs) : slot_of_(jobs, not_running) {}

  [[nodiscard]] std::size_t size() const { return slots_.size() - spare_.size(); }
  // Null unless the job is running.
  [[nodiscard]] const Run* find(JobId job) const {
    return slot_of_[job] == not_running ? nullptr : &slots_[slot_of_[job].value];
  }
  Run& operator[](RunSlot slot) { return slots_[slot.value]; }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Run& run : slots_) {
      if (slot_of_[run.job] == run.slot) visit(run);
    }
  }

  Run& add(JobId job) {
    if (spare_.empty()) {
      spare_.emplace_back(slots_.size());
      slots_.emplace_back().slot = spare_.back();
    }
    Run& run = slots_[spare_.back().value];
    spare_.pop_back();
    run.job = job;
    run.suspended = run.staged = false;
    run.stops = 0;
    run.completed = false;
    run.computed = never;
    slot_of_[job] = run.slot;
    return run;
  }

  // The run stays readable until the next add().
  void remove(const Run& run) {
    slot_of_[run.job] = not_running;
    spare_.push_back(run.slot);
  }

 private:
  static constexpr RunSlot not_running{std::numeric_limits<std::uint32_t>::max()};

  std::deque<Run> slots_;
  std::vector<RunSlot> spare_;
  IdVector<JobId, RunSlot> slot_of_;
};

}  // namespace joulesim
