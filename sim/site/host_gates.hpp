// The rules of single hosts that depend on the jobs there: JL/U, load thresholds, compute units and attributes.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "models/hosts/site_state.hpp"
#include "policies/fairshare/metered.hpp"
#include "sim/gates/gate.hpp"

namespace joulesim {

// Demand knows the limit on an empty host. This takes off what the user has there.
class UserSlotsGate final : public Gate {
 public:
  explicit UserSlotsGate(const State& state) : state_(state) {}

  void on_start(const Run& run) override { count(run, 1); }
  void on_end(const Run& run) override { count(run, -1); }
  Verdict judge_job(JobId job) override;
  HostLimit limits(JobId job) override;
  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::quota, "its user has reached the hosts' JL/U");
  }

 private:
  void count(const Run& run, std::int32_t sign);

  const State& state_;
  std::map<Name, std::map<HostId, std::int32_t>> used_;
};

// A host takes no more jobs once its load is beyond a threshold, also within one pass.
class LoadGate final : public Metered<Gate> {
 public:
  explicit LoadGate(const State& state) : Metered(state), state_(state), hosts_(state.hosts.size()) {}

  void begin(Control& control) override { control_ = &control; }
  void on_end(const Run& run) override;
  HostFilter bars(JobId job) override;
  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::hosts, "the free hosts are beyond a load threshold");
  }

 private:
  struct Host {
    double busy_cores = 0;
    bool closed = false;
  };

  void charge(const Run& run, const Draw& draw, int sign) override;
  void add_load(const Run& run, double for_a_core);

  const State& state_;
  Control* control_ = nullptr;
  IdVector<HostId, Host> hosts_;
};

// LSF's cu[excl]: such a job takes only empty compute units, and closes them.
class UnitGate final : public Gate {
 public:
  explicit UnitGate(const State& state);

  void begin(Control& control) override { control_ = &control; }
  void on_start(const Run& run) override { count(run, 1); }
  void on_end(const Run& run) override { count(run, -1); }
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

  void count(const Run& run, std::int32_t sign);
  [[nodiscard]] const ComputeUnit* unit_of(HostId host) const {
    return unit_of_[host] < 0 ? nullptr : &units_[static_cast<std::size_t>(unit_of_[host])];
  }

  const State& state_;
  Control* control_ = nullptr;
  std::vector<ComputeUnit> units_;
  IdVector<HostId, std::int32_t> unit_of_;  // -1 for none.
};

// A job that names an attribute runs only on hosts that have it, and renews it there.
class AttributeGate final : public Gate {
 public:
  AttributeGate(const State& state, SiteState& site) : state_(state), site_(site) {}

  void on_start(const Run& run) override { renew(run, never); }
  void on_end(const Run& run) override { renew(run, state_.now); }
  Verdict judge_job(JobId job) override;
  HostFilter bars(JobId job) override;
  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::hosts, "too few hosts have its attribute");
  }

 private:
  void renew(const Run& run, Time last_use);

  const State& state_;
  SiteState& site_;
  std::map<std::pair<Name, HostId>, std::int32_t> users_;
};

}  // namespace joulesim
