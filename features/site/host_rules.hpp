// Per-host dispatch rules: slots per user (LSF's JL/U), load thresholds, compute units and host attributes.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "models/hosts/site_state.hpp"
#include "policies/fairshare/usage_meter.hpp"
#include "sim/rules/rules.hpp"

namespace joulesim {

// Enforces JL/U. Demand already applies the limit to an empty host; this rule subtracts the slots the user holds.
class UserSlotsRule final : public Process, public Gate, public HostRule {
 public:
  explicit UserSlotsRule(const State& state) : state_(state) {}

  void on_start(const RunningJob& run) override { count(run, 1); }
  void on_end(const RunningJob& run) override { count(run, -1); }
  Verdict judge_job(JobId job) override;
  HostLimit limits(JobId job, const Constraints& others) override;
  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::quota, "its user has reached the hosts' JL/U");
  }

 private:
  void count(const RunningJob& run, std::int32_t sign);

  const State& state_;
  std::map<Name, std::map<HostId, std::int32_t>> used_;
};

// Closes a host to new jobs as soon as its load exceeds a threshold, even in the middle of a scheduling pass.
class LoadRule final : public UsageMeter<Process>, public HostRule {
 public:
  explicit LoadRule(const State& state) : UsageMeter(state), state_(state), hosts_(state.hosts.size()) {}

  void begin(Control& control) override { control_ = &control; }
  void on_end(const RunningJob& run) override;
  HostFilter bars(JobId job) override;
  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::hosts, "the free hosts are beyond a load threshold");
  }

 private:
  struct Host {
    double busy_cores = 0;
    bool closed = false;
  };

  void charge(const RunningJob& run, const UsageRate& rate, int sign) override;
  void add_load(const RunningJob& run, double for_a_core);

  const State& state_;
  Control* control_ = nullptr;
  IdVector<HostId, Host> hosts_;
};

// LSF's cu[excl]: a job that asks for it runs only in empty compute units, and closes them to other jobs.
class UnitRule final : public Process, public Gate, public HostRule {
 public:
  explicit UnitRule(const State& state);

  void begin(Control& control) override { control_ = &control; }
  void on_start(const RunningJob& run) override { count(run, 1); }
  void on_end(const RunningJob& run) override { count(run, -1); }
  Verdict judge_job(JobId job) override;
  HostFilter bars(JobId job) override;
  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::hosts, "cu[excl] keeps it from the free hosts");
  }

 private:
  struct ComputeUnit {
    const HostGroup* group = nullptr;
    std::int32_t jobs = 0;
    bool taken = false;
  };

  void count(const RunningJob& run, std::int32_t sign);
  [[nodiscard]] const ComputeUnit* unit_of(HostId host) const {
    return unit_of_[host] < 0 ? nullptr : &units_[static_cast<std::size_t>(unit_of_[host])];
  }

  const State& state_;
  Control* control_ = nullptr;
  std::vector<ComputeUnit> units_;
  IdVector<HostId, std::int32_t> unit_of_;  // An index into units_, or -1 for a host in no unit.
};

// A job that names a host attribute runs only on hosts that have it, and renews the attribute's time to live there.
class AttributeRule final : public Process, public Gate, public HostRule {
 public:
  AttributeRule(const State& state, SiteState& site) : state_(state), site_(site) {}

  void on_start(const RunningJob& run) override { renew(run, never); }
  void on_end(const RunningJob& run) override { renew(run, state_.now); }
  Verdict judge_job(JobId job) override;
  HostFilter bars(JobId job) override;
  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::hosts, "too few hosts have its attribute");
  }

 private:
  void renew(const RunningJob& run, Time last_use);

  const State& state_;
  SiteState& site_;
  std::map<std::pair<Name, HostId>, std::int32_t> users_;
};

}  // namespace joulesim
