#include "results/site_figures.hpp"

#include <algorithm>
#include <numeric>

namespace joulesim {

bool has_cloud(const Result& result) {
  return std::ranges::any_of(result.cluster.pools(), [](const Pool& pool) { return pool.cloud.has_value(); });
}

bool may_waste(const Result& result) {
  const auto evicts = [](const SiteEvent& event) {
    return event.kind == SiteEvent::Kind::down || event.kind == SiteEvent::Kind::maintenance;
  };
  return result.site_config.failures || has_cloud(result) || !result.queues.preemptions.empty() ||
         std::ranges::any_of(result.site_config.events, evicts);
}

std::vector<LeaseBill> lease_bills(const Result& result) {
  std::vector<LeaseBill> bills;
  for (const Lease& lease : result.site.leases) {
    const auto& terms = result.cluster.pool(result.cluster.pool_of(lease.host)).cloud;
    if (!terms || lease.steps.front().time > result.records.last_end) continue;
    const Duration billed = lease.billed(*terms, result.records.last_end);
    bills.push_back({lease.host, lease.steps.front().time, billed, to_seconds(billed) / 3600 * terms->price_per_hour});
  }
  return bills;
}

SiteFigures site_figures(const Result& result) {
  const DisruptionRecords& disruptions = result.records.disruptions;
  const Time end = result.records.last_end;
  SiteFigures figures{.failures = std::ranges::count_if(result.site.failures, [&](Time time) { return time <= end; }),
                      .wasted = std::accumulate(disruptions.wasted.begin(), disruptions.wasted.end(), Joules{})};
  for (const Duration wait : disruptions.boot_waits) {
    figures.jobs_delayed += wait > Duration{} ? 1 : 0;
    figures.boot_wait_seconds += to_seconds(wait);
  }
  for (const Lease& lease : result.site.leases) {
    const auto reclaim = std::ranges::find(lease.steps, RcStatus::reclaim_received, &Lease::Step::status);
    figures.reclaims += reclaim != lease.steps.end() && reclaim->time <= end ? 1 : 0;
  }
  for (const LeaseBill& lease : lease_bills(result)) {
    ++figures.leases;
    figures.billed_seconds += to_seconds(lease.billed);
    figures.cloud_cost += lease.cost;
  }
  return figures;
}

}  // namespace joulesim
