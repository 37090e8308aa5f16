// The interface for admission rules ("gates") that hold or reject jobs, such as quotas, dependencies and power caps.
// The engine's calls for one job (policies/policy.hpp shows where they fit among the policies' calls):
//
//   submit, Pass::next  judge_job
//   Pass::offer         limits, bars -> frequency and placement policies -> assign_queue -> judge_offer
//   Pass::start         on_start, where a gate counts what the job uses; an offer alone may never start
#pragma once

#include "policies/policy.hpp"

namespace joulesim {

// A gate is also a Process, so that it can receive events, set timers and close hosts. The defaults allow everything.
class Gate : public Process {
 public:
  void begin(Control& /*control*/) override {}

  // Called at submission and whenever a pass reaches the job. A job that is held here blocks no other job. With
  // `ask_again`, the job leaves the queue until then; without, the job stays queued, and the engine may apply the
  // verdict to equivalent jobs (State::alike) without asking.
  virtual Verdict judge_job(JobId /*job*/) { return Verdict::go(); }
  // Returns a filter that is true for the hosts that the job may not use now. An empty function bars none.
  virtual HostFilter bars(JobId /*job*/) { return {}; }
  // Returns the most slots that the job may use on each host. An empty function sets no limit.
  virtual HostLimit limits(JobId /*job*/) { return {}; }
  // For `joulesim explain`: the pending reason of a job that would fit but for bars() and limits().
  [[nodiscard]] virtual Verdict why_barred() const { return Verdict::wait("a rule keeps it from the free hosts"); }
  // May set Offer::queue, once the offer's hosts are chosen.
  virtual void assign_queue(Offer& /*offer*/) {}
  // Judges a proposed allocation. After a wait or reject, the engine tries other pools. A job whose offers must all
  // wait is treated as one that does not fit: it keeps its place in the queue, and may block other jobs.
  virtual Verdict judge_offer(const Offer& /*offer*/) { return Verdict::go(); }

  // For a gate that rations a resource, such as watts, which backfill must reserve. See the same functions of Pass.
  virtual Time promise(JobId /*job*/, Time earliest) { return earliest; }
  [[nodiscard]] virtual bool keeps_promise(const Offer& /*offer*/) const { return true; }
  // May narrow the search for backfill candidates, but only to exclude jobs whose every offer the gate would refuse.
  virtual void narrow(QueueFilter& /*filter*/) const {}
};

}  // namespace joulesim
