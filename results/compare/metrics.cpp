#include "results/compare/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "models/text/format.hpp"
#include "models/text/strings.hpp"

namespace joulesim {
namespace {

constexpr std::string_view lower_is_better =
    "jobs_killed jobs_rejected jobs_unfinished makespan_s wait_mean_s wait_p95_s wait_max_s bounded_slowdown_mean "
    "response_mean_s response_area_weighted_s energy_j energy_jobs_j energy_per_core_hour_j energy_delay_js "
    "power_peak_w power_cycles resumes_failed jobs_boot_delayed boot_wait_s preemptions requeues jobs_lost "
    "core_seconds_wasted energy_wasted_j cloud_reclaims cloud_billed_s cloud_cost cap_exceeded_s cap_exceeded_j "
    "jobs_throttled energy_facility_j cost cost_energy cost_demand carbon_kg contention_s contention_memory_s "
    "contention_gpu_s contention_network_s core_seconds_undone submit_delay_mean_s purchase_cost cost_hardware "
    "cost_total carbon_embodied_kg carbon_total_kg";
constexpr std::string_view higher_is_better = "jobs_done utilization jain_index tag_coverage";
// These describe the run, or are parts that one cannot wish lower by themselves.
constexpr std::string_view others =
    "jobs records_skipped hosts cores core_seconds work_core_seconds first_submit_s recorded_wait_mean_s ghz_mean "
    "energy_idle_j energy_sleep_j energy_transition_j host_failures cloud_leases tags_created jobs_held hold_mean_s "
    "gpus gpu_seconds gpu_utilization gpu_allocation energy_gpu_j jobs_carried jobs_late late_mean_s recorded_energy_j "
    "dependencies dependencies_outside energy_cloud_j";

bool is_in(std::string_view list, std::string_view name) { return std::ranges::count(split(list, " "), name) > 0; }

}  // namespace

MetricUnit unit_of(std::string_view metric, double magnitude) {
  if (is_in("utilization tag_coverage gpu_utilization gpu_allocation", metric)) return {0.01, "%"};
  if (metric == "energy_per_core_hour_j") return {3600, " Wh"};
  if (metric.find("core_seconds") != std::string_view::npos) return {3600, " core h"};
  if (metric == "gpu_seconds") return {3600, " GPU h"};
  if (metric == "ghz_mean") return {1, " GHz"};
  if (metric.ends_with("_js")) return {joules_in_a_kwh * 3600, " kWh h"};
  if (metric.ends_with("_j")) return {joules_in_a_kwh, " kWh"};
  if (metric.ends_with("_kg")) return {1, " kg"};
  if (metric.ends_with("_w")) return magnitude < 1000 ? MetricUnit{1, " W"} : MetricUnit{1000, " kW"};
  if (!metric.ends_with("_s")) return {};
  if (magnitude < 120) return {1, " s"};
  if (magnitude < 7200) return {60, " min"};
  return magnitude < 172800 ? MetricUnit{3600, " h"} : MetricUnit{86400, " days"};
}

std::span<const std::string_view> metric_names() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> all;
    for (const std::string_view list : {lower_is_better, higher_is_better, others}) {
      for (const std::string_view name : split(list, " ")) all.push_back(name);
    }
    return all;
  }();
  return names;
}

Prefer preference(std::string_view metric) {
  if (is_in(lower_is_better, metric)) return Prefer::lower;
  return is_in(higher_is_better, metric) ? Prefer::higher : Prefer::neither;
}

bool follows_work(std::string_view metric) {
  return metric.starts_with("energy") || metric.starts_with("cost") || metric.starts_with("carbon");
}

bool is_count(std::string_view metric) {
  return metric.starts_with("jobs") ||
         is_in(
             "records_skipped hosts cores gpus power_cycles resumes_failed host_failures preemptions requeues "
             "cloud_leases cloud_reclaims tags_created dependencies dependencies_outside",
             metric);
}

std::string format_metric(std::string_view metric, double value) { return format_metric(metric, value, value); }

std::string format_metric(std::string_view metric, double value, double beside) {
  if (std::isnan(value)) return "none";
  if (std::isnan(beside)) beside = value;
  const double larger = std::max(std::abs(value), std::abs(beside));
  const double smaller = std::min(std::abs(value), std::abs(beside));
  const MetricUnit unit = unit_of(metric, smaller * 20 < larger ? std::abs(value) : larger);
  std::string text = format_amount(value / unit.size);
  const bool look_alike = std::abs(value - beside) > 1e-9 * larger && text == format_amount(beside / unit.size);
  if (look_alike) {
    const int digits = 2 + static_cast<int>(std::log10(larger / std::abs(value - beside)));
    const int whole = static_cast<int>(std::floor(std::log10(larger / unit.size))) + 1;
    text = fmt::format("{:.{}f}", value / unit.size, std::max(1, digits - whole));
  }
  return text.append(unit.suffix);
}

std::string format_change(std::string_view metric, double change, double base) {
  if (std::isnan(change)) return "";
  if (change == 0) return "0";
  if (base == 0) return (change > 0 ? "+" : "") + format_metric(metric, change);
  const double percent = 100 * change / std::abs(base);
  if (std::abs(percent) < 0.1) return fmt::format("{:+.1g}%", percent);
  return std::abs(percent) < 100 ? fmt::format("{:+.1f}%", percent)
                                 : (change > 0 ? "+" : "") + format_amount(percent) + "%";
}

}  // namespace joulesim
