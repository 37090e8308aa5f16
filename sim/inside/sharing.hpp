// Keeps each running job's pace and power in step with its neighbours on its hosts.
#pragma once

#include <vector>

#include "models/inside_records.hpp"
#include "policies/process.hpp"
#include "sim/inside/neighbours.hpp"

namespace joulesim {

// For a cluster that binds jobs. It looks only at the hosts where something changed, once for each instant.
class Sharing final : public Process {
 public:
  Sharing(const State& state, const SpeedModel& speed, ContentionRecords& records);

  void begin(Control& control) override { control_ = &control; }
  void on_start(const Run& run) override;
  void on_pace_change(const Run& run) override;
  void on_end(const Run& run) override;
  void on_timer() override;

 private:
  struct Host {
    std::vector<Tenant*> tenants;
    bool due = false;
  };

  struct Loss {
    double rate = 0;  // Seconds a second.
    double TimeLost::* cause = &TimeLost::memory;

    bool operator==(const Loss&) const = default;
  };

  struct Resident {
    std::vector<Tenant> tenants;  // One for each slice.
    double pace = 1;              // As the engine was last told.
    Loss loss;
    Time since;
    Loss coming_loss;  // From the change that the engine was told of.
    bool due = false;
  };

  void review_soon(HostId host);
  void book_loss(JobId job, Resident& resident);
  void update(Resident& resident);

  const State& state_;
  const SpeedModel& speed_;
  ContentionRecords& records_;
  Control* control_ = nullptr;
  Neighbours neighbours_;
  IdVector<HostId, Host> hosts_;
  IdVector<RunSlot, Resident> residents_;
  std::vector<HostId> due_hosts_;
  std::vector<RunSlot> due_runs_;
};

}  // namespace joulesim
