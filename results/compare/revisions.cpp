#include "results/compare/revisions.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace joulesim {

bool is_redefined(std::string_view metric, const Sample& a, const Sample& b, const Trim& trim) {
  if (a.revision == b.revision) return false;
  const auto is_among = [&](std::string_view names) { return std::ranges::count(split(names, " "), metric) > 0; };
  const bool has_cloud = a.all().has("cloud_cost") || b.all().has("cloud_cost");
  const bool has_demand_charge = a.all()["cost_demand"] > 0 || b.all()["cost_demand"] > 0;
  const bool fleet_differs = has_cloud || a.hosts_come_or_go || b.hosts_come_or_go;
  return metric == "bounded_slowdown_mean" || (has_demand_charge && is_among("cost cost_demand cost_total")) ||
         (fleet_differs && is_among("utilization gpu_utilization gpu_allocation cost_hardware cost_total "
                                    "carbon_embodied_kg carbon_total_kg")) ||
         (has_cloud && is_among("power_peak_w cap_exceeded_s cap_exceeded_j energy_facility_j cost cost_energy "
                                "cost_demand carbon_kg")) ||
         (trim.any() && is_among("energy_jobs_j cloud_billed_s cloud_cost cost cost_energy cost_demand cost_total "
                                 "carbon_kg carbon_total_kg"));
}

}  // namespace joulesim
