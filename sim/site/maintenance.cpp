#include "sim/site/maintenance.hpp"

#include <algorithm>

#include "sim/worst_stretch.hpp"

namespace joulesim {

MaintenanceGate::MaintenanceGate(const State& state, const SpeedModel& speed, const FrequencyControl& frequencies,
                                 std::span<const SiteEvent> events)
    : state_(state), speed_(speed), frequencies_(frequencies) {
  for (const SiteEvent& event : events) {
    if (event.kind != SiteEvent::Kind::maintenance || event.undoes) continue;
    Outage& outage = outages_.emplace_back(event.time, event.until, IdVector<HostId, std::uint8_t>(state.hosts.size()));
    for (const HostId host : event.hosts) outage.hosts[host] = 1;
  }
}

Duration MaintenanceGate::longest_limit(JobId job) const {
  const Demand demand(state_.jobs.request(job), state_.cluster);
  return speed_.limit_at(job, worst_stretch(job, demand, speed_, frequencies_));
}

std::vector<const MaintenanceGate::Outage*> MaintenanceGate::outages_within(Time from, Time to) const {
  std::vector<const Outage*> found;
  for (const Outage& outage : outages_) {
    if (outage.from < to && from < outage.to) found.push_back(&outage);
  }
  return found;
}

HostFilter MaintenanceGate::bars(JobId job) {
  auto outages = outages_within(state_.now, state_.now + longest_limit(job));
  if (outages.empty()) return {};
  return [own = std::move(outages)](HostId host) {
    return std::ranges::any_of(own, [&](const Outage* outage) { return outage->hosts[host] != 0; });
  };
}

// Only now is it known how long the job waits for its hosts to wake.
Verdict MaintenanceGate::judge_offer(const Offer& offer) {
  for (const Outage* outage : outages_within(state_.now, offer.ready + offer.limit)) {
    for (const Slice& slice : offer.allocation) {
      for (const HostId host : slice.hosts) {
        if (outage->hosts[host] != 0) return why_barred();
      }
    }
  }
  return Verdict::go();
}

Time MaintenanceGate::promise(JobId job, Time earliest) {
  const Duration limit = longest_limit(job);
  const Demand demand(state_.jobs.request(job), state_.cluster);
  for (;;) {
    const std::vector<const Outage*> outages = outages_within(earliest, earliest + limit);
    const auto is_spared = [&](HostId host) {
      return std::ranges::none_of(outages, [&](const Outage* outage) { return outage->hosts[host] != 0; });
    };
    if (outages.empty() || demand.fits_empty_among(is_spared)) return earliest;
    earliest = std::ranges::min(outages, {}, &Outage::to)->to;
  }
}

}  // namespace joulesim
