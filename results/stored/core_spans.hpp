// Assigns numbered cores to each job, for charts and exports. Results store only a job's core count on each host.
#pragma once

#include <cstdint>
#include <vector>

#include "results/stored/finished_run.hpp"

namespace joulesim {

// A range of cores. Cores are numbered consecutively across the cluster, host after host.
struct CoreSpan {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

struct CoreSpans {
  std::vector<CoreSpan> spans;
  std::vector<std::pair<std::size_t, std::size_t>> places;  // For each job: its first span, and how many.

  [[nodiscard]] std::span<const CoreSpan> of(std::size_t job) const {
    return std::span(spans).subspan(places[job].first, places[job].second);
  }
};

// Each job takes the lowest-numbered free cores. Two jobs share a core only if one preempted the other.
CoreSpans number_cores(const FinishedRun& run);

}  // namespace joulesim
