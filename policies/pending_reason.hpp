// Why a job is pending at one instant, like the Reason column of Slurm's squeue.
#pragma once

#include <string>

#include "policies/verdict.hpp"

namespace joulesim {

struct PendingReason {
  Cause cause = Cause::rule;
  std::string reason;
  bool behind_others = false;  // The job lacks a resource, and is also not at the head of the queue.
  std::string slurm_reason;    // As squeue would show it. Empty unless the backfill policy is Slurm's.

  static PendingReason of(const Verdict& verdict) { return {verdict.cause, std::string(verdict.reason)}; }
  bool operator==(const PendingReason&) const = default;
};

}  // namespace joulesim
