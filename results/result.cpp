#include "results/result.hpp"

namespace joulesim {

std::vector<Metric> metrics_of(const Result& result) {
  const Summary& summary = result.summary;
  const Records& records = result.records;
  std::vector<Metric> metrics{
      {"jobs", summary.jobs},
      {"jobs_done", summary.jobs_done},
      {"jobs_killed", summary.jobs_killed},
      {"jobs_rejected", summary.jobs_rejected},
      {"jobs_unfinished", summary.jobs_unfinished},
      {"hosts", std::int64_t{result.cluster.hosts().size()}},
      {"cores", result.cluster.cores()},
      {"core_seconds", summary.core_seconds},
      {"first_submit_s", to_seconds(records.first_submit)},
      {"makespan_s", to_seconds(summary.makespan)},
      {"utilization", summary.utilization},
      {"wait_mean_s", summary.waits.mean},
      {"wait_p95_s", summary.waits.p95},
      {"wait_max_s", summary.waits.max},
      {"recorded_wait_mean_s", summary.waits.recorded_mean},
      {"bounded_slowdown_mean", summary.bounded_slowdown_mean},
      {"energy_j", records.energy.total().value},
      {"energy_jobs_j", records.energy.jobs.value},
      {"energy_idle_j", records.energy.idle.value},
      {"energy_sleep_j", records.energy.sleep.value},
      {"energy_transition_j", records.energy.transition.value},
      {"power_peak_w", records.peak_power.value},
  };
  metrics.insert(metrics.end(), result.further_metrics.begin(), result.further_metrics.end());
  return metrics;
}

}  // namespace joulesim
