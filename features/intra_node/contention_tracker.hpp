// Updates each running job's speed and power when the other jobs on its hosts change.
#pragma once

#include <vector>

#include "features/intra_node/host_contention.hpp"
#include "models/intra_node_records.hpp"
#include "policies/process.hpp"

namespace joulesim {

// Requires a cluster that binds jobs to cores. Recomputes only the hosts that changed, once for each instant.
class ContentionTracker final : public Process {
 public:
  ContentionTracker(const State& state, const SpeedModel& speed, ContentionRecords& records);

  void begin(Control& control) override { control_ = &control; }
  void on_start(const RunningJob& run) override;
  void on_speed_change(const RunningJob& run) override;
  void on_end(const RunningJob& run) override;
  void on_timer() override;

 private:
  struct Host {
    std::vector<ColocatedJob*> colocated;
    bool due = false;
  };

  struct Loss {
    double rate = 0;  // Seconds lost to contention in each second of running.
    double TimeLost::* cause = &TimeLost::memory;

    bool operator==(const Loss&) const = default;
  };

  struct JobContention {
    std::vector<ColocatedJob> colocated;  // One for each chunk of the job's allocation.
    double speed = 1;                     // The value last passed to Control::set_interference().
    Loss loss;
    Time since;
    Loss coming_loss;  // Replaces `loss` once the engine reports the speed change.
    bool due = false;
  };

  void review_soon(HostId host);
  void book_loss(JobId job, JobContention& contention);
  void update(JobContention& contention);

  const State& state_;
  const SpeedModel& speed_;
  ContentionRecords& records_;
  Control* control_ = nullptr;
  HostContention host_contention_;
  IdVector<HostId, Host> hosts_;
  IdVector<RunningSlot, JobContention> running_;
  std::vector<HostId> due_hosts_;
  std::vector<RunningSlot> due_runs_;
};

}  // namespace joulesim
