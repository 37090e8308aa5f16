// Carries out the scenario's [[events]], such as closing, suspending and retiring hosts.
#pragma once

#include <map>
#include <set>
#include <span>

#include "models/hosts/site_config.hpp"
#include "models/hosts/site_state.hpp"
#include "policies/process.hpp"

namespace joulesim {

// Events dated before the first submit happen at that submit. A host finishes its jobs before it suspends or retires.
class Administrator final : public Process {
 public:
  Administrator(const State& state, std::span<const SiteEvent> events, SiteState& site)
      : state_(state), events_(events), site_(site) {}

  void begin(Control& control) override;
  void on_end(const RunningJob& run) override;
  void on_host_change(HostRange hosts) override;
  void on_timer() override;

 private:
  void carry_out(const SiteEvent& event, HostId host);
  void close_or_open(const SiteEvent& event, HostId host);
  void set_closed(HostId host, CloseReason close_reason, bool closed) {
    control_->set_closed({host, host + 1}, close_reason, closed);
  }
  void settle(HostId host);
  void follow_lock(HostId host);

  const State& state_;
  std::span<const SiteEvent> events_;  // The events still to come, in time order.
  SiteState& site_;
  Control* control_ = nullptr;
  std::map<HostId, const SleepState*> to_suspend_;
  std::map<std::pair<HostId, std::string>, std::int32_t> timed_locks_;  // Counts overlapping locks by host and id.
  std::set<HostId> to_retire_;
  std::set<HostId> absent_;
  std::set<HostId> locked_;
};

}  // namespace joulesim
