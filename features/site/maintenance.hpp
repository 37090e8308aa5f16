// Keeps a job off hosts whose maintenance would begin before the job's walltime limit runs out.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "models/hosts/site_config.hpp"
#include "policies/frequency/control.hpp"
#include "sim/gates/gate.hpp"
#include "sim/speed_model.hpp"
#include "sim/worst_runtime_factor.hpp"

namespace joulesim {

class MaintenanceGate final : public Gate {
 public:
  MaintenanceGate(const State& state, const SpeedModel& speed, const FrequencyControl& frequencies,
                  std::span<const SiteEvent> events)
      : state_(state), speed_(speed), frequencies_(frequencies) {
    for (const SiteEvent& event : events) {
      if (event.kind != SiteEvent::Kind::maintenance || event.undoes) continue;
      Outage& outage =
          outages_.emplace_back(event.time, event.until, IdVector<HostId, std::uint8_t>(state.hosts.size()));
      for (const HostId host : event.hosts) outage.hosts[host] = 1;
    }
  }

  HostFilter bars(JobId job) override {
    auto outages = outages_within(state_.now, state_.now + longest_limit(job));
    if (outages.empty()) return {};
    return [own = std::move(outages)](HostId host) {
      return std::ranges::any_of(own, [&](const Outage* outage) { return outage->hosts[host] != 0; });
    };
  }

  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::hosts, "its hosts would not be done before maintenance");
  }

  // Only now is it known how long the job waits for its hosts to wake.
  Verdict judge_offer(const Offer& offer) override {
    for (const Outage* outage : outages_within(state_.now, offer.ready + offer.limit)) {
      for (const AllocationChunk& chunk : offer.allocation) {
        for (const HostId host : chunk.hosts) {
          if (outage->hosts[host] != 0) return why_barred();
        }
      }
    }
    return Verdict::go();
  }

  Time promise(JobId job, Time earliest) override {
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

 private:
  struct Outage {
    Time from;
    Time to;
    IdVector<HostId, std::uint8_t> hosts;
  };

  // The job's walltime limit, scaled for the slowest pool on which it could run.
  [[nodiscard]] Duration longest_limit(JobId job) const {
    const Demand demand(state_.jobs.request(job), state_.cluster);
    return speed_.limit_at(job, worst_runtime_factor(job, demand, speed_, frequencies_));
  }

  [[nodiscard]] std::vector<const Outage*> outages_within(Time from, Time to) const {
    std::vector<const Outage*> found;
    for (const Outage& outage : outages_) {
      if (outage.from < to && from < outage.to) found.push_back(&outage);
    }
    return found;
  }

  const State& state_;
  const SpeedModel& speed_;
  const FrequencyControl& frequencies_;
  std::vector<Outage> outages_;
};

}  // namespace joulesim
