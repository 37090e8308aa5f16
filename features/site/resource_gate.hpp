// Shared consumable resources, such as licences and devices, that jobs hold while they run.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "models/hosts/site_config.hpp"
#include "models/hosts/site_state.hpp"
#include "sim/gates/gate.hpp"

namespace joulesim {

// A job that waits for a resource blocks no other job, and gets no reservation. A suspended job keeps its resources.
class ResourceGate final : public Gate {
 public:
  ResourceGate(const State& state, std::span<const SharedResource> resources, SiteState& site);

  void begin(Control& control) override { control_ = &control; }
  void on_start(const RunningJob& run) override;
  void on_launch(const RunningJob& run) override;
  void on_end(const RunningJob& run) override { release(run.job, never); }
  void on_timer() override { release(expiries_.extract(expiries_.begin()).mapped(), state_.now); }

  Verdict judge_job(JobId job) override;
  HostFilter bars(JobId job) override;
  [[nodiscard]] Verdict why_barred() const override {
    return Verdict::wait(Cause::resource, "the free hosts lack a shared resource that it needs");
  }
  HostLimit limits(JobId job) override;
  Verdict judge_offer(const Offer& offer) override;

 private:
  struct Need {
    std::size_t resource = 0;
    double amount = 0;
    Duration duration{};
  };

  struct Claim {
    Need need;     // Its amount is the total, already multiplied by slots or hosts.
    HostId stock;  // The host that supplies the resource, or HostId{} for a cluster-wide resource.
    std::vector<std::size_t> names;
    Time until = never;
  };

  struct Reasons {
    std::string waiting;
    std::string hopeless;
  };

  [[nodiscard]] std::span<const Need> needs_of(JobId job) const { return needs_[state_.jobs[job].request]; }
  [[nodiscard]] double left(std::size_t resource, HostId stock) const;
  [[nodiscard]] bool could_serve(const Need& need, const Demand& demand, bool if_unused) const;
  [[nodiscard]] std::vector<Claim> claims_of(JobId job, const Allocation& allocation) const;
  void release(JobId job, Time due_by);

  const State& state_;
  std::span<const SharedResource> resources_;
  SiteState& site_;
  Control* control_ = nullptr;
  IdVector<RequestId, std::vector<Need>> needs_;
  IdVector<RequestId, std::string_view> obstacles_;
  std::vector<Reasons> reasons_;
  std::map<JobId, std::vector<Claim>> claims_;
  std::multimap<Time, JobId> expiries_;
};

}  // namespace joulesim
