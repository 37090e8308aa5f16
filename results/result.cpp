#include "results/result.hpp"

#include "results/ownership.hpp"
#include "results/record_figures.hpp"
#include "results/site_figures.hpp"

namespace joulesim {

namespace {

double share_of_gpus(double seconds, const Result& result) {
  const double all =
      integral(result.summary.fleet, &FleetRecord::gpus, result.records.first_submit, result.records.last_end);
  return result.cluster.gpus() > 0 ? share_of_capacity(seconds, all, result.summary.makespan) : 0;
}

void add_energy_features(const Result& result, std::vector<Metric>& metrics) {
  const auto add = [&](std::initializer_list<Metric> more) { metrics.insert(metrics.end(), more); };
  if (const auto& tags = result.tags) {
    add({{"tag_coverage", tags->coverage},
         {"tags_created", static_cast<std::int64_t>(tags->tags.size() - tags->given_count)}});
  }
  if (const auto& cap = result.cap) {
    add({{"cap_exceeded_s", to_seconds(cap->time_above)},
         {"cap_exceeded_j", cap->energy_above.value},
         {"jobs_throttled", cap->jobs_throttled}});
  }
  if (const auto& bill = result.bill) {
    const Bill::Month all = bill->total();
    add({{"energy_facility_j", all.energy.value}});
    if (bill->has_cost())
      add({{"cost", all.use.cost + all.demand_cost}, {"cost_energy", all.use.cost}, {"cost_demand", all.demand_cost}});
    if (bill->has_carbon()) add({{"carbon_kg", all.use.carbon_kg}});
  }
  if (const auto& holds = result.holds) {
    add({{"jobs_held", holds->jobs},
         {"hold_mean_s", holds->jobs > 0 ? holds->seconds / static_cast<double>(holds->jobs) : no_figure}});
  }
}

void add_inside_features(const Result& result, std::vector<Metric>& metrics) {
  const auto add = [&](std::initializer_list<Metric> more) { metrics.insert(metrics.end(), more); };
  if (const GpuRecords& gpus = result.records.gpus; result.cluster.counts_gpus()) {
    add({{"gpus", result.cluster.gpus()},
         {"gpu_seconds", gpus.busy_seconds},
         {"gpu_utilization", gpu_utilization(result)},
         {"gpu_allocation", gpu_allocation(result)},
         {"energy_gpu_j", gpus.energy.value}});
  }
  if (result.contention) {
    const TimeLost lost = time_lost(*result.contention);
    add({{"contention_s", lost.total()},
         {"contention_memory_s", lost.memory},
         {"contention_gpu_s", lost.gpu},
         {"contention_network_s", lost.network}});
  }
}

}  // namespace

TimeLost time_lost(const ContentionRecords& jobs) {
  TimeLost all;
  for (const TimeLost& job : jobs) all = {all.memory + job.memory, all.gpu + job.gpu, all.network + job.network};
  return all;
}

double gpu_utilization(const Result& result) {
  return share_of_gpus(result.records.gpus.busy_seconds - result.records.gpus.cloud_busy_seconds, result);
}

double gpu_allocation(const Result& result) {
  return share_of_gpus(result.records.gpus.held_seconds - result.records.gpus.cloud_held_seconds, result);
}

std::vector<Metric> metrics_of(const Result& result) {
  const Summary& summary = result.summary;
  const Records& records = result.records;
  std::int64_t skipped = 0;
  for (const auto& [reason, count] : result.skipped) skipped += count;
  std::vector<Metric> metrics{
      {"jobs", summary.jobs},
      {"jobs_done", summary.jobs_done},
      {"jobs_killed", summary.jobs_killed},
      {"jobs_rejected", summary.jobs_rejected},
      {"jobs_unfinished", summary.jobs_unfinished},
      {"records_skipped", skipped},
      {"hosts", std::int64_t{result.cluster.hosts().size()}},
      {"cores", result.cluster.cores()},
      {"core_seconds", summary.core_seconds},
      {"work_core_seconds", summary.work_core_seconds},
      {"core_seconds_undone", records.core_seconds_undone},
      {"first_submit_s", to_seconds(records.first_submit)},
      {"makespan_s", to_seconds(summary.makespan)},
      {"utilization", summary.utilization},
      {"wait_mean_s", summary.waits.mean},
      {"wait_p95_s", summary.waits.p95},
      {"wait_max_s", summary.waits.max},
      {"recorded_wait_mean_s", summary.waits.recorded_mean},
      {"bounded_slowdown_mean", summary.bounded_slowdown_mean},
      {"response_mean_s", summary.responses.mean()},
      {"response_area_weighted_s", summary.responses.area_weighted()},
      {"jain_index", result.usage.jain_index},
      {"ghz_mean", summary.ghz_mean},
      {"energy_j", records.energy.total().value},
      {"energy_jobs_j", records.energy.jobs.value},
      {"energy_idle_j", records.energy.idle.value},
      {"energy_sleep_j", records.energy.sleep.value},
      {"energy_transition_j", records.energy.transition.value},
      {"energy_per_core_hour_j", for_a_core_hour(records.energy.total(), summary.work_core_seconds)},
      {"energy_delay_js", records.energy.total().value * summary.responses.mean()},
      {"power_peak_w", records.peak_power.value},
  };
  if (summary.jobs_carried > 0) metrics.push_back({"jobs_carried", summary.jobs_carried});
  if (const auto& delay = result.submit_delay_seconds)
    metrics.push_back({"submit_delay_mean_s", *delay / static_cast<double>(summary.jobs)});
  add_record_metrics(result, metrics);
  add_site_metrics(result, metrics);
  add_energy_features(result, metrics);
  add_ownership_metrics(result, metrics);
  add_inside_features(result, metrics);
  metrics.insert(metrics.end(), result.further_metrics.begin(), result.further_metrics.end());
  return metrics;
}

}  // namespace joulesim
