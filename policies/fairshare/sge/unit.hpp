// A "unit" is what Grid Engine gives tickets to: a job, or one task of a job array.
#pragma once

#include <compare>
#include <cstdint>
#include <deque>

#include "models/shares/shares.hpp"

namespace joulesim::sge {

struct Unit {
  JobId job;
  NodeId leaf;
  // For a pending array task: the array's pending tasks, of which [place, end) are this one and those that get its
  // priority.
  const std::deque<JobId>* tasks = nullptr;
  std::uint32_t place = 0;
  std::uint32_t end = 1;
  double carry = 0;  // The unit's tickets from the policies that come earlier in `policy_hierarchy`.
  double share_tickets = 0;
  double functional_tickets = 0;
  double override_tickets = 0;

  [[nodiscard]] JobId job_at(std::uint32_t at) const { return tasks != nullptr ? (*tasks)[at] : job; }
  [[nodiscard]] double tickets() const { return share_tickets + functional_tickets + override_tickets; }
};

// Ties go by submit time, then job number, then order in the trace. The lowest wins.
struct Seniority {
  Time submit;
  std::int64_t number = 0;
  JobId job;

  auto operator<=>(const Seniority&) const = default;
};

inline Seniority seniority_of(const State& state, JobId job) { return {state.submitted(job), state.jobs[job].id, job}; }
inline bool is_senior(const State& state, JobId a, JobId b) { return seniority_of(state, a) < seniority_of(state, b); }

}  // namespace joulesim::sge
