// The five decisions of a scheduler, one small interface each.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "policies/listener.hpp"
#include "policies/process.hpp"
#include "policies/sieve.hpp"

namespace joulesim {

enum class Decision : std::uint8_t { priority, backfill, placement, frequency, sleep };

// Who goes first. It holds the waiting jobs, and is a cursor over them.
class Priority : public Listener {
 public:
  static constexpr Decision decision = Decision::priority;

  // Never during a pass.
  virtual void add(JobId job) = 0;
  // Begins a pass.
  virtual void rewind() = 0;
  // It may leave out jobs that are JobList::alike one that it gave and that was not taken.
  virtual std::optional<JobId> next(const Sieve& sieve) = 0;
  // The job that next() gave last leaves the queue.
  virtual void take() = 0;
};

// One way to run a job.
struct Offer {
  JobId job;
  Allocation allocation;
  Time ready;
  Duration limit{};  // As stretched by its hosts and frequency; never less than the job's own.
  Watts added_power;
};

using HostFilter = std::function<bool(HostId)>;

// A scheduling pass, as the engine lends it to the backfill policy.
class Pass {
 public:
  virtual ~Pass() = default;

  // Moves on to the next job, in order of priority, that its gates let go.
  virtual std::optional<JobId> next(const Sieve& sieve) = 0;
  // How that job could start now, on hosts that `avoid` (if given) does not pick. Null if it cannot.
  virtual const Offer* offer(const HostFilter& avoid) = 0;
  // Starts the job as last offered.
  virtual void start() = 0;

  // The first time from `earliest` on at which the gates would let a blocked job start, or `never`.
  virtual Time promise(JobId job, Time earliest) = 0;
  // Whether they still would, if this offer started now.
  [[nodiscard]] virtual bool keeps_promise(const Offer& offer) const = 0;
};

// Who may pass whom.
class Backfill : public Listener {
 public:
  static constexpr Decision decision = Decision::backfill;

  virtual void schedule(Pass& pass) = 0;

 protected:
  // Starts jobs while they fit, and returns the first that does not.
  static std::optional<JobId> start_in_order(Pass& pass) {
    while (const auto job = pass.next({})) {
      if (pass.offer({}) == nullptr) return job;
      pass.start();
    }
    return std::nullopt;
  }
};

class Selection;

// Where.
class Placement : public Listener {
 public:
  static constexpr Decision decision = Decision::placement;

  // Must complete the selection whenever the free hosts allow it, since backfill's promises rest on that.
  virtual void place(JobId job, Selection& selection) = 0;
};

// How fast.
class FrequencyPolicy : public Listener {
 public:
  static constexpr Decision decision = Decision::frequency;

  // One of the pool's frequencies.
  virtual Frequency choose(JobId job, PoolId pool) = 0;
  // False for a job that it leaves alone.
  [[nodiscard]] virtual bool governs(JobId /*job*/) const { return true; }
  // True if its choice for a job never changes while the job waits.
  [[nodiscard]] virtual bool is_steady() const { return false; }
};

// The truth about a job's response to frequency, for the policies that declare that they need it.
class Foresight {
 public:
  virtual ~Foresight() = default;

  // For each of the pool's frequencies, and one second of recorded run time.
  [[nodiscard]] virtual std::vector<Prediction> true_response(JobId job, PoolId pool) const = 0;
};

// Which hosts are awake. It decides between passes, so it is a process.
class Sleep : public Process {
 public:
  static constexpr Decision decision = Decision::sleep;
};

}  // namespace joulesim
