// How far simulated waits are from the recorded ones. docs/fidelity.md gives the formula.
#pragma once

#include <vector>

#include "studies/fit/site_record.hpp"

namespace joulesim::fitting {

// One for each of SiteRecord::jobs. It is NaN for a job that did not start, or was carried into a warm start.
using Waits = std::vector<double>;

// The error over the jobs that for_each_judged() visits.
double error_of(const SiteRecord& record, const Waits& waits, Span submits);

// Calls `visit(job, simulated_wait)` for each job that has a wait and was submitted within `submits`.
template <class Visit>
void for_each_judged(const SiteRecord& record, const Waits& waits, Span submits, Visit visit) {
  for (std::size_t at = 0; at < waits.size(); ++at) {
    const RecordedJob& job = record.jobs[at];
    if (job.submit >= submits.from && job.submit < submits.to && waits[at] >= 0) visit(job, waits[at]);
  }
}

}  // namespace joulesim::fitting
