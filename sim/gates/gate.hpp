// The seam for rules that hold a job back or turn it away.
#pragma once

#include "policies/policy.hpp"

namespace joulesim {

// It is also a process, for the rules that need timers or close hosts.
class Gate : public Process {
 public:
  void begin(Control& /*control*/) override {}

  // Asked at submit, and whenever the job's turn comes. A job that waits here blocks no other. Without `ask_again`,
  // the verdict may also be applied to the jobs that are State::alike it.
  virtual Verdict judge_job(JobId /*job*/) { return Verdict::go(); }
  // Picks hosts that the job may not have at present. Empty for none.
  virtual HostFilter bars(JobId /*job*/) { return {}; }
  // Empty for no limit.
  virtual HostLimit limits(JobId /*job*/) { return {}; }
  // For `explain`: what a job waits for if only those two keep it from its hosts.
  [[nodiscard]] virtual Verdict why_barred() const { return Verdict::wait("a rule keeps it from the free hosts"); }
  // May choose the queue of an offer that has its hosts.
  virtual void assign_queue(Offer& /*offer*/) {}
  // A job whose offer must wait is like one that does not fit: it keeps its place, and may block others.
  virtual Verdict judge_offer(const Offer& /*offer*/) { return Verdict::go(); }

  // For a gate that shares something out, so that backfill can promise it. See Pass.
  virtual Time promise(JobId /*job*/, Time earliest) { return earliest; }
  [[nodiscard]] virtual bool keeps_promise(const Offer& /*offer*/) const { return true; }
  // May exclude, from the search for jobs to backfill, those whose every offer it would refuse.
  virtual void narrow(Sieve& /*sieve*/) const {}
};

}  // namespace joulesim
