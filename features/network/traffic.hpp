// Simulates the network flows of jobs that span switches. Such a job cannot end before its flows do.
#pragma once

#include <map>
#include <vector>

#include "models/intra_node_records.hpp"
#include "policies/process.hpp"
#include "sim/simgrid/module.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

// A flow never runs faster than its job computes, so it cannot make up time that it lost to congestion.
class Traffic final : public Process {
 public:
  Traffic(const State& state, const SpeedModel& speed, ContentionRecords& records)
      : state_(state),
        speed_(speed),
        records_(records),
        fabric_(simgrid_module().make_fabric(*state.cluster.network())) {}

  void begin(Control& control) override { control_ = &control; }
  void on_start(const RunningJob& run) override;
  void on_speed_change(const RunningJob& run) override;
  void on_end(const RunningJob& run) override;
  void on_timer() override;

 private:
  struct Flow {
    FlowId id;
    Bandwidth need;
    double work_left = 0;  // Microseconds of recorded run time.
    double speed = 0;
    Time end = never;  // When the flow ends at `speed`. Set only once its Sender is `behind`.
  };

  struct Sender {
    std::vector<Flow> flows;
    double speed = 0;     // The speed at which the job computes.
    bool behind = false;  // True once any of the job's flows has run slower than `speed`.
    Time end = Time::min();
  };

  void set_bounds(Sender& sender, const RunningJob& run);
  void review_soon();
  void count_progress();
  void schedule_flow_ends(JobId job, Sender& sender);

  const State& state_;
  const SpeedModel& speed_;
  ContentionRecords& records_;
  Control* control_ = nullptr;
  std::unique_ptr<Fabric> fabric_;
  std::map<JobId, Sender> senders_;
  Time since_;  // When the flows' progress was last updated.
  bool review_due_ = false;
  Time next_end_ = never;  // The earliest end of any flow whose Sender is `behind`.
  Time timer_ = Time::min();
};

}  // namespace joulesim
