// A run's figures over a part of its time: what a trim leaves, or one block.
#pragma once

#include "results/stored/finished_run.hpp"

namespace joulesim {

// In Unix seconds.
struct Period {
  double from = 0;
  double to = 0;

  [[nodiscard]] double length() const { return to - from; }
};

// The run's figures that are integrals over time: busy cores, utilization, energy, cost and carbon. A figure is NaN if
// the file is too old to tell it.
Figures figures_of_period(const FinishedRun& run, Period period);
// The part of the jobs' energy that falls in it, with that of each job spread evenly over its run.
double energy_of_jobs_in(const StoredJobs& jobs, Period period);

// Sets the figures that are a product or a ratio of `energy_j`.
void derive_from_energy(Figures& figures);

}  // namespace joulesim
