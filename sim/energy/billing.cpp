#include "sim/energy/billing.hpp"

#include <algorithm>

namespace joulesim {

Billing::Billing(const Grid& grid, std::size_t jobs, Bill& bill) : grid_(grid), bill_(bill) {
  bill = {.has_cost = grid.price || grid.demand_charge > 0,
          .has_carbon = grid.carbon.has_value(),
          .pue = grid.pue,
          .currency = grid.currency};
  bill.jobs.resize(jobs);
}

void Billing::cluster_drew(Time from, Time to, Watts power) {
  start_ = std::min(start_, from);
  grid_.require_cover(start_, to);
  while (from < to) {
    if (from >= month_end_) {
      bill_.months.push_back({.name = grid_.zone.brief(from).substr(0, std::string_view("2024-03").size())});
      month_end_ = grid_.zone.next_month(from);
    }
    const Time until = std::min(to, month_end_);
    Bill::Month& month = bill_.months.back();
    month.energy += power * grid_.pue * (until - from);
    month.peak = std::max(month.peak, power * grid_.pue);
    month.demand_cost = grid_.demand_charge * month.peak.value / 1000;
    charge(month.use, from, until, power);
    from = until;
  }
}

void Billing::job_drew(JobId job, Time from, Time to, Watts power) {
  if (from < to) charge(bill_.jobs[job], from, to, power);
}

void Billing::charge(Bill::Share& share, Time from, Time to, Watts power) const {
  constexpr double joules_in_a_mwh = 3.6e9;  // And a gram for a kWh is a kilogram for a MWh.
  const double watts = power.value * grid_.pue;
  if (grid_.price) share.cost += watts * grid_.price->integral(from, to) / joules_in_a_mwh;
  if (grid_.carbon) share.carbon_kg += watts * grid_.carbon->integral(from, to) / joules_in_a_mwh;
}

}  // namespace joulesim
