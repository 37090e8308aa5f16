// Models cloud hosts after LSF's resource connector. A host is provisioned when it is allocated to a job.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "models/hosts/host_random.hpp"
#include "models/hosts/site_state.hpp"
#include "policies/process.hpp"

namespace joulesim {

class Cloud final : public Process {
 public:
  Cloud(const State& state, SiteState& site)
      : state_(state), site_(site), random_{state.seed, HostRandom::Of::reclaim} {}

  void begin(Control& control) override { control_ = &control; }
  [[nodiscard]] bool repeats() const override { return true; }
  void on_start(const RunningJob& run) override { review_hosts_of(run); }
  void on_end(const RunningJob& run) override { review_hosts_of(run); }
  void on_host_change(HostRange hosts) override;
  void on_timer() override;

 private:
  // One lease of a cloud host, from the request until the host has been returned.
  struct ActiveLease {
    std::size_t lease = 0;
    PowerState seen = PowerState::off;
    Time expires = never;
    Time reclaim = never;
    Time idle_since = never;
    bool closed = false;
  };

  [[nodiscard]] const CloudTerms* terms_of(HostId host) const;
  void review_hosts_of(const RunningJob& run);
  void enter(const ActiveLease& stay, RcStatus status, Duration later = {});
  void follow_power(HostId host, const CloudTerms& terms);
  void review(HostId host, ActiveLease& stay, const CloudTerms& terms);
  void review_at(Time time, HostId host);

  const State& state_;
  SiteState& site_;
  HostRandom random_;
  Control* control_ = nullptr;
  std::map<HostId, ActiveLease> stays_;
  std::map<HostId, std::uint64_t> stays_so_far_;
  std::set<std::pair<Time, HostId>> reviews_;
};

}  // namespace joulesim
