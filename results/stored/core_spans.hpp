// Gives each job cores with numbers, for pictures. Results only say how many it had on each host.
#pragma once

#include <cstdint>
#include <vector>

#include "results/stored/finished_run.hpp"

namespace joulesim {

// Cores are numbered through the cluster, host after host.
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

// A job takes the lowest cores that are free. Two share a core only where one preempted the other.
CoreSpans number_cores(const FinishedRun& run);

}  // namespace joulesim
