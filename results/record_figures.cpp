#include "results/record_figures.hpp"

namespace joulesim {

RecordFigures record_figures(const Result& result) {
  RecordFigures figures;
  for (const JobId job : result.records.jobs.ids()) {
    const JobRecord& run = result.records.jobs[job];
    const Recorded& recorded = result.workload.recorded[job];
    if (run.start == never) continue;
    if (const Time due = recorded.start_or(result.workload.jobs[job].submit); run.start > due) {
      ++figures.jobs_late;
      figures.late_seconds += to_seconds(run.start - due);
    }
    if (recorded.energy == Joules{}) continue;
    ++figures.jobs_measured;
    figures.measured += recorded.energy;
    figures.simulated += run.energy;
  }
  return figures;
}

void add_record_metrics(const Result& result, std::vector<Metric>& metrics) {
  const RecordFigures figures = record_figures(result);
  if (result.follows_record)
    metrics.insert(metrics.end(), {{"jobs_late", figures.jobs_late}, {"late_mean_s", figures.late_mean()}});
  if (figures.jobs_measured > 0) metrics.push_back({"recorded_energy_j", figures.measured.value});
  if (const auto [all, outside] = result.dependencies; all > 0)
    metrics.insert(metrics.end(), {{"dependencies", all}, {"dependencies_outside", outside}});
}

}  // namespace joulesim
