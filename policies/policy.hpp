// The five decisions of a scheduler, one small interface each.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/shares/shares.hpp"
#include "policies/listener.hpp"
#include "policies/process.hpp"
#include "policies/sieve.hpp"
#include "policies/standings.hpp"
#include "policies/verdict.hpp"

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
  // Jobs come by falling Request::queue_priority, whatever the policy. Within a pass, sieves only get narrower.
  virtual std::optional<JobId> next(const Sieve& sieve) = 0;
  // The job leaves the queue. Unless it is the one that next() gave last, the pass must then begin again.
  virtual void take(JobId job) = 0;

  // For a policy that also holds jobs back. It counts as Gate::judge_job does.
  virtual Verdict judge(JobId /*job*/) { return Verdict::go(); }
  // When a job that it holds in the queue might be let go without any event.
  [[nodiscard]] virtual Time next_review() const { return never; }

  // What it means each party to receive. Null if it has no shares.
  [[nodiscard]] virtual const Shares* shares() const { return nullptr; }
  // The figures behind the present order. Never during a pass.
  virtual Standings standings() { return {}; }
};

// One way to run a job.
struct Offer {
  JobId job;
  Name queue;  // Empty for the job's own.
  Allocation allocation;
  Time ready;           // When its hosts are awake.
  Duration limit{};     // As stretched by its hosts and frequency; never less than the job's own.
  Duration estimate{};  // Likewise.
  Watts added_power;
};

using HostFilter = std::function<bool(HostId)>;
// The most slots that a job may have on each host.
using HostLimit = std::function<std::int32_t(HostId)>;
// What a job may have of each host.
using HostRoom = std::function<Portion(HostId)>;

// A scheduling pass, as the engine lends it to the backfill policy.
class Pass {
 public:
  virtual ~Pass() = default;

  // Moves on to the next job, in order of priority, that its gates let go. Unless the policy keeps_plans(), there is
  // none once no waiting job fits the free cores.
  virtual std::optional<JobId> next(const Sieve& sieve) = 0;
  // Has next() begin again.
  virtual void rewind() = 0;
  // Goes to that job instead, if it is in the queue and its gates let it go. Afterwards next() begins again.
  virtual bool turn_to(JobId job) = 0;
  // How that job could start now, on hosts that `avoid` (if given) does not pick. Null if it cannot.
  virtual const Offer* offer(const HostFilter& avoid) = 0;
  // The same, within `room`, which must be no more than is free.
  virtual const Offer* offer_within(const HostRoom& room) = 0;
  // Starts the job as last offered.
  virtual void start() = 0;

  // The job's estimate on the slowest hosts that it could get.
  [[nodiscard]] virtual Duration longest_estimate(JobId job) const = 0;
  // Sets a timer. The policy gets a pass at that later time, or in the first scheduling cycle from then on, even if
  // nothing happens, no job waits or none fits. Every timer fires, unless all jobs have ended by then.
  virtual void call_again_at(Time time) = 0;
  // Asks for a pass no later than that time, if jobs still wait then. Only the earliest such request is remembered,
  // so this suits a policy that asks anew in every pass.
  virtual void review_by(Time time) = 0;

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
  // True if it needs a pass even when no job can start.
  [[nodiscard]] virtual bool keeps_plans() const { return false; }
  // After a pass. It may move the pass's cursor, but starts nothing. One that returns what schedule() planned needs
  // keeps_plans().
  virtual std::vector<Reservation> reservations(Pass& /*pass*/) { return {}; }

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

  // Must complete the selection whenever the hosts that are awake allow it, since backfill's promises rest on that.
  virtual void place(JobId job, Selection& selection) = 0;
};

// How fast.
class FrequencyPolicy : public Listener {
 public:
  static constexpr Decision decision = Decision::frequency;

  // One of the pool's frequencies.
  virtual Frequency choose(JobId job, PoolId pool) = 0;
  // A row of one of the tables of the pool's GPUs, or null. It must not change while the job waits.
  virtual const GpuLevel* choose_gpu(JobId /*job*/, PoolId /*pool*/) { return nullptr; }
  // False for a job that it leaves alone.
  [[nodiscard]] virtual bool governs(JobId /*job*/) const { return true; }
  // True if its choice for a job never changes while the job waits.
  [[nodiscard]] virtual bool is_steady() const { return false; }
  // For `explain`: what it goes by for this job, if its help does not say it all.
  [[nodiscard]] virtual std::string reason(JobId /*job*/, PoolId /*pool*/) const { return {}; }
};

// The truth about a job, for the policies that declare that they need it.
class Foresight {
 public:
  virtual ~Foresight() = default;

  // For each of the pool's frequencies, and one second of recorded run time.
  [[nodiscard]] virtual std::vector<Prediction> true_response(JobId job, PoolId pool) const = 0;
  // `never` if the record has none.
  [[nodiscard]] virtual Time recorded_start(JobId job) const = 0;
};

// Which hosts are awake. It decides between passes, so it is a process.
class Sleep : public Process {
 public:
  static constexpr Decision decision = Decision::sleep;

  // When one more host, which could from `earliest` on, is to begin its resume.
  virtual Time admit_wake(Time earliest) { return earliest; }
};

}  // namespace joulesim
