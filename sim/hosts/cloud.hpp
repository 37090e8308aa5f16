// Cloud hosts, as LSF's resource connector handles them. A job that is given one has it provisioned.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "models/hosts/chance.hpp"
#include "models/hosts/site_state.hpp"
#include "policies/process.hpp"

namespace joulesim {

class Cloud final : public Process {
 public:
  Cloud(const State& state, SiteState& site) : state_(state), site_(site), chance_{state.seed, Chance::Of::reclaim} {}

  void begin(Control& control) override { control_ = &control; }
  [[nodiscard]] bool repeats() const override { return true; }
  void on_start(const Run& run) override { review_hosts_of(run); }
  void on_end(const Run& run) override { review_hosts_of(run); }
  void on_host_change(HostRange hosts) override;
  void on_timer() override;

 private:
  // A host from its request to the end of its return.
  struct Stay {
    std::size_t lease = 0;
    PowerState seen = PowerState::off;
    Time expires = never;
    Time reclaim = never;
    Time idle_since = never;
    bool closed = false;
  };

  [[nodiscard]] const CloudTerms* terms_of(HostId host) const;
  void review_hosts_of(const Run& run);
  void enter(const Stay& stay, RcStatus status, Duration later = {});
  void follow_power(HostId host, const CloudTerms& terms);
  void review(HostId host, Stay& stay, const CloudTerms& terms);
  void review_at(Time time, HostId host);

  const State& state_;
  SiteState& site_;
  Chance chance_;
  Control* control_ = nullptr;
  std::map<HostId, Stay> stays_;
  std::map<HostId, std::uint64_t> stays_so_far_;
  std::set<std::pair<Time, HostId>> reviews_;
};

}  // namespace joulesim
