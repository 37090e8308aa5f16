// Carries out the scenario's events.
#pragma once

#include <map>
#include <set>
#include <span>

#include "models/hosts/site_plan.hpp"
#include "models/hosts/site_state.hpp"
#include "policies/process.hpp"

namespace joulesim {

// Events before the first submit take place then. A host that is to be suspended or retired first finishes its jobs.
class Administrator final : public Process {
 public:
  Administrator(const State& state, std::span<const SiteEvent> events, SiteState& site)
      : state_(state), events_(events), site_(site) {}

  void begin(Control& control) override;
  void on_end(const Run& run) override;
  void on_host_change(HostRange hosts) override;
  void on_timer() override;

 private:
  void carry_out(const SiteEvent& event, HostId host);
  void close_or_open(const SiteEvent& event, HostId host);
  void set_closed(HostId host, Closure closure, bool closed) {
    control_->set_closed({host, host + 1}, closure, closed);
  }
  void settle(HostId host);
  void follow_lock(HostId host);

  const State& state_;
  std::span<const SiteEvent> events_;  // Those still to come.
  SiteState& site_;
  Control* control_ = nullptr;
  std::map<HostId, const SleepState*> to_suspend_;
  std::map<std::pair<HostId, std::string>, std::int32_t> timed_locks_;  // Those of one id may overlap.
  std::set<HostId> to_retire_;
  std::set<HostId> absent_;
  std::set<HostId> locked_;
};

}  // namespace joulesim
