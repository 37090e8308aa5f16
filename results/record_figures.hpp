// A run's figures that refer to the record: late starts, and measured energy.
#pragma once

#include "results/result.hpp"

namespace joulesim {

struct RecordFigures {
  std::int64_t jobs_late = 0;  // They started after their recorded start.
  double late_seconds = 0;     // Summed over them.
  std::int64_t jobs_measured = 0;
  Joules measured;   // Of the jobs that started and whose record has energy.
  Joules simulated;  // Of the same jobs.

  [[nodiscard]] double late_mean() const { return jobs_late > 0 ? late_seconds / static_cast<double>(jobs_late) : 0; }
};

RecordFigures record_figures(const Result& result);
void add_record_metrics(const Result& result, std::vector<Metric>& metrics);

}  // namespace joulesim
