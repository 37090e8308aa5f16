#include "sim/energy/billing.hpp"

namespace joulesim {

Billing::Billing(const Grid& grid, std::size_t jobs, Bill& bill) : bill_(bill), meter_(bill.grid, bill.months) {
  bill.grid = grid;
  bill.jobs.resize(jobs);
}

void Billing::cluster_drew(Time from, Time to, Watts power) {
  if (bill_.readings.empty() || bill_.readings.back().power != power) bill_.readings.push_back({from, power});
  bill_.grid.require_cover(bill_.readings.front().time, to);
  meter_.add(from, to, power);
}

void Billing::job_drew(JobId job, Time from, Time to, Watts power) {
  if (from < to) bill_.jobs[job] += price_of(bill_.grid, from, to, power);
}

}  // namespace joulesim
