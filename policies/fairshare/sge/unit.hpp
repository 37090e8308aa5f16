// What Grid Engine gives tickets to: a job, or one task of an array.
#pragma once

#include <cstdint>
#include <tuple>

#include "models/shares/shares.hpp"

namespace joulesim::sge {

struct Unit {
  JobId job;
  NodeId leaf;
  // Of a pending unit: its place among its leaf's jobs, and the end of the tasks behind it that keep its priority.
  std::uint32_t place = 0;
  std::uint32_t end = 0;
  double carry = 0;  // Its tickets from the policies before, in `policy_hierarchy`.
  double share_tickets = 0;
  double functional_tickets = 0;
  double override_tickets = 0;

  [[nodiscard]] double tickets() const { return share_tickets + functional_tickets + override_tickets; }
};

// How ties are broken: by submit time, then job number, then order in the trace.
inline bool is_senior(const JobList& jobs, JobId a, JobId b) {
  return std::tie(jobs[a].submit, jobs[a].id, a) < std::tie(jobs[b].submit, jobs[b].id, b);
}

inline bool same_array(const Job& a, const Job& b) {
  return a.id == b.id && a.submit == b.submit && a.task > 0 && b.task > 0;
}

}  // namespace joulesim::sge
