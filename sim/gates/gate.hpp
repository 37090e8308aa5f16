// The seam for rules that hold a job back or turn it away.
#pragma once

#include <cstdint>
#include <string_view>

#include "policies/policy.hpp"

namespace joulesim {

struct Verdict {
  enum class Kind : std::uint8_t { go, wait, reject };

  Kind kind = Kind::go;
  std::string_view reason;  // Text that the gate keeps.
  Time ask_again = never;   // A later time; otherwise it is asked again in the next pass.

  static Verdict go() { return {}; }
  static Verdict wait(std::string_view reason, Time until = never) { return {Kind::wait, reason, until}; }
  static Verdict reject(std::string_view reason) { return {Kind::reject, reason}; }
};

class Gate : public Listener {
 public:
  // Asked at submit, and whenever the job's turn comes. A job that waits here blocks no other. Without `ask_again`,
  // the verdict may also be applied to the jobs that are JobList::alike it.
  virtual Verdict judge_job(JobId /*job*/) { return Verdict::go(); }
  // A job whose offer must wait is like one that does not fit: it keeps its place, and may block others.
  virtual Verdict judge_offer(const Offer& /*offer*/) { return Verdict::go(); }

  // For a gate that shares something out, so that backfill can promise it. See Pass.
  virtual Time promise(JobId /*job*/, Time earliest) { return earliest; }
  [[nodiscard]] virtual bool keeps_promise(const Offer& /*offer*/) const { return true; }
  // May exclude, from the search for jobs to backfill, those whose every offer it would refuse.
  virtual void narrow(Sieve& /*sieve*/) const {}
};

}  // namespace joulesim
