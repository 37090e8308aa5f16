#include "results/ownership.hpp"

#include <fmt/core.h>

#include "results/site_figures.hpp"

namespace joulesim {
namespace {

using Part = std::optional<double> Ownership::*;

std::optional<Total> of_hosts(const Result& result, Part part) {
  std::optional<Total> total;
  for (const Pool& pool : result.cluster.pools()) {
    const std::optional<double> each = pool.ownership.*part;
    if (!each) continue;
    if (!total) total.emplace();
    total->at_purchase += *each * pool.count;
  }
  const auto rate = part == &Ownership::price ? &FleetRecord::hardware_cost : &FleetRecord::embodied_kg;
  if (total)
    total->of_hosts = integral(result.summary.fleet, rate, result.records.first_submit, result.records.last_end);
  return total;
}

std::optional<double> for_a_year(double amount, const Result& result) {
  if (result.summary.makespan == Duration{}) return std::nullopt;
  return amount * to_seconds(one_year) / to_seconds(result.summary.makespan);
}

// A month that the run covers for an hour counts with an hour's share of its demand charge.
double prorated_demand_cost(const Result& result) {
  double cost = 0;
  if (!result.bill) return cost;
  for (const Bill::Month& month : result.bill->months)
    cost += month.demand_cost * 12 * to_seconds(month.length) / to_seconds(one_year);
  return cost;
}

void note_gaps(const Result& result, Part part, std::string_view metric, bool has_power, Notes& notes) {
  const bool is_money = part == &Ownership::price;
  if (!of_hosts(result, part)) return;
  if (!has_power)
    notes.assume(fmt::format("{} leaves out electricity (grid.{}).", metric, is_money ? "price" : "carbon"));
  for (const Pool& pool : result.cluster.pools()) {
    if (pool.ownership.*part || pool.count == 0 || pool.cloud) continue;
    notes.warn(fmt::format("{} has nothing for owning pool {} ({}).", metric, pool.name,
                           is_money ? "purchase_price" : "embodied_carbon_kg"));
  }
}

}  // namespace

std::optional<Total> total_cost(const Result& result) {
  const std::optional<Total> bought = of_hosts(result, &Ownership::price);
  if (!bought && !has_cloud(result)) return std::nullopt;
  Total total = bought.value_or(Total{});
  const Bill::Month bill = result.bill ? result.bill->total() : Bill::Month{};
  total.all = bill.use.cost + bill.demand_cost + site_figures(result).cloud_cost + total.of_hosts;
  total.for_a_year = for_a_year(total.all - bill.demand_cost + prorated_demand_cost(result), result);
  return total;
}

std::optional<Total> total_carbon(const Result& result) {
  std::optional<Total> total = of_hosts(result, &Ownership::embodied_kg);
  if (!total) return total;
  total->all = (result.bill ? result.bill->total().use.carbon_kg : 0) + total->of_hosts;
  total->for_a_year = for_a_year(total->all, result);
  return total;
}

void add_ownership_metrics(const Result& result, std::vector<Metric>& metrics) {
  if (const auto cost = total_cost(result)) {
    metrics.insert(
        metrics.end(),
        {{"purchase_cost", cost->at_purchase}, {"cost_hardware", cost->of_hosts}, {"cost_total", cost->all}});
  }
  if (const auto carbon = total_carbon(result))
    metrics.insert(metrics.end(), {{"carbon_embodied_kg", carbon->of_hosts}, {"carbon_total_kg", carbon->all}});
}

void note_gaps_in_totals(const Result& result, Notes& notes) {
  if (has_cloud(result) && result.bill && result.bill->has_carbon())
    notes.assume("Carbon leaves out the cloud hosts, which are not on the site's grid (energy_cloud_j).");
  note_gaps(result, &Ownership::price, "cost_total", result.bill && result.bill->has_cost(), notes);
  note_gaps(result, &Ownership::embodied_kg, "carbon_total_kg", result.bill && result.bill->has_carbon(), notes);
}

}  // namespace joulesim
