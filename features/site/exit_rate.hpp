// Closes a host on which too many jobs fail, as LSF's eadmin does.
#pragma once

#include <map>

#include "models/hosts/site_state.hpp"
#include "policies/process.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

class ExitRate final : public Process {
 public:
  ExitRate(const State& state, const SpeedModel& speed, SiteState& site) : state_(state), speed_(speed), site_(site) {}

  void begin(Control& control) override { control_ = &control; }

  // A job counts on its first host, if it ended by itself with a recorded exit status other than 0.
  void on_end(const RunningJob& run) override {
    const HostId host = run.allocation.front().hosts.first;
    const HostRules& rules = state_.cluster.pool(run.allocation.front().pool).rules;
    if (!rules.exit_rate || !run.completed || speed_.recorded(run.job).exit_status == 0) return;
    std::deque<Time>& exits = site_.exits[host];
    exits.push_back(state_.now);
    while (exits.front() <= state_.now - rules.exit_rate_duration) exits.pop_front();
    if (std::ssize(exits) <= *rules.exit_rate || site_.locks.contains(host)) return;
    site_.close(host, {state_.now, "", "eadmin", "The job exit rate is above its threshold"});
    control_->set_closed({host, host + 1}, CloseReason::admin, true);
    if (!rules.exit_rate_reopen) return;
    reopenings_.emplace(state_.now + *rules.exit_rate_reopen, host);
    control_->wake_at(state_.now + *rules.exit_rate_reopen, *this);
  }

  void on_timer() override {
    const HostId host = reopenings_.extract(reopenings_.begin()).mapped();
    const auto locks = site_.locks.find(host);
    const bool own = locks != site_.locks.end() && std::ranges::count(locks->second, "eadmin", &AdminLock::user) > 0;
    if (own && site_.open(host, "", "")) control_->set_closed({host, host + 1}, CloseReason::admin, false);
  }

 private:
  const State& state_;
  const SpeedModel& speed_;
  SiteState& site_;
  Control* control_ = nullptr;
  std::multimap<Time, HostId> reopenings_;
};

}  // namespace joulesim
