// A "unit" is what Grid Engine gives tickets to: a job, or one task of a job array.
#pragma once

#include <cstdint>
#include <tuple>

#include "models/shares/shares.hpp"

namespace joulesim::sge {

struct Unit {
  JobId job;
  NodeId leaf;
  // If pending, [place, end) in the leaf's pending jobs covers this unit and the later tasks that get its priority.
  std::uint32_t place = 0;
  std::uint32_t end = 0;
  double carry = 0;  // The unit's tickets from the policies that come earlier in `policy_hierarchy`.
  double share_tickets = 0;
  double functional_tickets = 0;
  double override_tickets = 0;

  [[nodiscard]] double tickets() const { return share_tickets + functional_tickets + override_tickets; }
};

// True if `a` wins a tie against `b`: by submit time, then job number, then order in the trace.
inline bool is_senior(const JobList& jobs, JobId a, JobId b) {
  return std::tie(jobs[a].submit, jobs[a].id, a) < std::tie(jobs[b].submit, jobs[b].id, b);
}

inline bool same_array(const Job& a, const Job& b) {
  return a.id == b.id && a.submit == b.submit && a.task > 0 && b.task > 0;
}

}  // namespace joulesim::sge
