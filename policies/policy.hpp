// The interfaces of the five scheduling policies. To add a policy, derive from one and register it (registry.hpp).
// The engine's calls for one job, from submission to end (for Gate, see sim/gates/gate.hpp):
//
//   submit  Listener::on_submit -> Priority::judge, Gate::judge_job -> Priority::add
//   pass    Backfill::schedule, which repeats these calls:
//             Pass::next  -> Priority::rewind (at first), Priority::next -> Priority::judge, Gate::judge_job
//             Pass::offer -> FrequencyPolicy::choose (for each pool) -> Placement::place -> Gate::judge_offer
//             Pass::start -> Priority::take -> Listener::on_start (and later on_launch, if hosts must wake first)
//   end     Listener::on_end -> Listener::on_over
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/shares/shares.hpp"
#include "policies/listener.hpp"
#include "policies/priority_factors.hpp"
#include "policies/process.hpp"
#include "policies/queue_filter.hpp"
#include "policies/verdict.hpp"

namespace joulesim {

enum class Decision : std::uint8_t { priority, backfill, placement, frequency, sleep };

// Orders the pending jobs. The policy stores the queue, and the engine iterates over it with rewind() and next().
class Priority : public Listener {
 public:
  static constexpr Decision decision = Decision::priority;

  // Inserts a job that was submitted, requeued or released from a timed hold. Never called during a pass.
  virtual void add(JobId job) = 0;
  // Moves the cursor to the head of the queue. Called before a pass first calls next(), and possibly again later.
  virtual void rewind() = 0;
  // Returns the next job, or nothing at the end of the queue. It may skip jobs that `filter` excludes; within a pass,
  // filters only get narrower. Every policy must order jobs by descending Request::queue_priority first.
  virtual std::optional<JobId> next(const QueueFilter& filter) = 0;
  // Removes a queued job. Unless next() has just returned that job, the engine calls rewind() before next() again.
  virtual void take(JobId job) = 0;

  // Lets the policy hold or reject a job. It is called with Gate::judge_job, and its verdict has the same effect.
  virtual Verdict judge(JobId /*job*/) { return Verdict::go(); }
  // When judge() might release a queued job without any event, or `never`. The engine then runs another pass.
  [[nodiscard]] virtual Time next_review() const { return never; }

  // Each user's or account's target share. Null if the policy has no shares.
  [[nodiscard]] virtual const Shares* shares() const { return nullptr; }
  // The values that determine the current order, for display. Never called during a pass.
  virtual PriorityFactors priority_factors() { return {}; }
};

// A proposed allocation for a pending job. It holds no resources until Pass::start() accepts it.
struct Offer {
  JobId job;
  Name queue;  // The queue that the job would run in. Empty for the job's own queue.
  Allocation allocation;
  Time ready;           // When all the hosts will be awake, so that the job can begin to run.
  Duration limit{};     // The walltime limit, scaled for these hosts and frequencies but never shortened.
  Duration estimate{};  // The run-time estimate, scaled likewise.
  Watts added_power;    // The dynamic power that the job would add, over all its hosts.
};

// Returns true for the hosts that a job must not use. An empty function excludes none.
using HostFilter = std::function<bool(HostId)>;
// The most slots that a job may have on each host.
using HostLimit = std::function<std::int32_t(HostId)>;
// The resources that a job may use on each host.
using HostRoom = std::function<HostResources(HostId)>;

// One scheduling pass: the engine's side of Backfill::schedule(). next() or turn_to() selects the current job, offer()
// finds an allocation for that job, and start() accepts the allocation.
class Pass {
 public:
  virtual ~Pass() = default;

  // Selects and returns the next job in priority order that no gate holds. `filter` lets the queue skip jobs. Once no
  // pending job fits the free cores, it returns nothing. The exception is a `filter` with no limit on cores, used in
  // reservations() or by a policy that keeps_plans().
  virtual std::optional<JobId> next(const QueueFilter& filter) = 0;
  // Makes next() start again from the head of the queue.
  virtual void rewind() = 0;
  // Selects `job` out of order, and rewinds. Returns false if the job is not queued or a gate holds it.
  virtual bool turn_to(JobId job) = 0;
  // Proposes how the current job could start now, on hosts that `avoid` does not exclude. Returns null if the job does
  // not fit or a gate refuses. The next offer overwrites the result.
  virtual const Offer* offer(const HostFilter& avoid) = 0;
  // Like offer(), but uses only `room` on each host, which must not exceed the host's free resources.
  virtual const Offer* offer_within(const HostRoom& room) = 0;
  // Starts the current job with the last offer, which must not have been null.
  virtual void start() = 0;

  // The job's run-time estimate on the slowest hosts that it could get.
  [[nodiscard]] virtual Duration longest_estimate(JobId job) const = 0;
  // Sets a timer. The policy gets a pass at that later time, or in the first scheduling cycle from then on, even if
  // nothing happens, no job waits or none fits. Every timer fires, unless all jobs have ended by then.
  virtual void call_again_at(Time time) = 0;
  // Asks for a pass no later than that time, if jobs still wait then. Only the earliest such request is remembered,
  // so this suits a policy that asks anew in every pass.
  virtual void review_by(Time time) = 0;

  // Reserves for a blocked job what the gates ration, such as watts under a power cap, in place of any earlier promise.
  // Returns the first time from `earliest` on at which the gates would let the job start, or `never`.
  virtual Time promise(JobId job, Time earliest) = 0;
  // True if the gates would still let the promised job start at that time after `offer` had started now.
  [[nodiscard]] virtual bool keeps_promise(const Offer& offer) const = 0;
};

// Decides which pending jobs start now, and so which jobs may overtake others of higher priority.
class Backfill : public Listener {
 public:
  static constexpr Decision decision = Decision::backfill;

  // Runs one pass. Called after the events of an instant or, with a scheduling interval, once in each cycle. If a gate
  // rejects an offer, the pass yields no more jobs and the engine calls schedule() again.
  virtual void schedule(Pass& pass) = 0;
  // True if the policy keeps reservations between passes, and so needs a pass even when no pending job fits.
  [[nodiscard]] virtual bool keeps_plans() const { return false; }
  // Returns the planned start times. Called after a pass; it may move the cursor of `pass`, but must start no job. A
  // policy that returns what schedule() planned must return true from keeps_plans().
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

// Chooses the hosts on which a job runs.
class Placement : public Listener {
 public:
  static constexpr Decision decision = Decision::placement;

  // Calls Selection::take() on hosts in order of preference. It must complete the selection whenever the awake hosts
  // have room, since backfill's reservations assume that. It may be called often for a job that then does not start.
  // The engine itself adds sleeping hosts, and places round-robin jobs.
  virtual void place(JobId job, Selection& selection) = 0;
};

// Chooses the CPU frequency, and optionally the GPU clock or power cap, at which a job starts.
class FrequencyPolicy : public Listener {
 public:
  static constexpr Decision decision = Decision::frequency;

  // Returns one of the pool's frequencies. Called for every pool before placement, and so many times for one job.
  virtual Frequency choose(JobId job, PoolId pool) = 0;
  // Returns a row of the pool's GPU clock or power cap table, or null for neither. It must not change while the job is
  // pending, and it is asked only for jobs with GPUs.
  virtual const GpuPState* choose_gpu(JobId /*job*/, PoolId /*pool*/) { return nullptr; }
  // False for a job whose CPU frequency the policy does not manage.
  [[nodiscard]] virtual bool governs(JobId /*job*/) const { return true; }
  // True if choose() never changes its answer for a job while the job waits. A power cap may then call choose() even
  // before the job is submitted; otherwise the cap allows for any frequency.
  [[nodiscard]] virtual bool is_steady() const { return false; }
  // For `joulesim explain`: the basis of the choice for this job. Empty if the policy's help text explains it.
  [[nodiscard]] virtual std::string reason(JobId /*job*/, PoolId /*pool*/) const { return {}; }
};

// Facts about a job that a real scheduler would not know. Only policies that set PolicyInfo::needs_oracle get them.
class Oracle {
 public:
  virtual ~Oracle() = default;

  // The job's true time and energy per host at each of the pool's frequencies, for one second of recorded run time.
  [[nodiscard]] virtual std::vector<Prediction> true_response(JobId job, PoolId pool) const = 0;
  // The job's start time in the trace, or `never` if the trace has none.
  [[nodiscard]] virtual Time recorded_start(JobId job) const = 0;
};

// Decides when hosts sleep and wake. It acts between passes, through Control, and is therefore a Process.
class Sleep : public Process {
 public:
  static constexpr Decision decision = Decision::sleep;

  // Called for each host that is to wake, except cloud hosts. Returns when its resume begins: `earliest` or later.
  virtual Time admit_wake(Time earliest) { return earliest; }
};

}  // namespace joulesim
