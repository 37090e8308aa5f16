// Runs the flows of jobs that span switches, and keeps such a job from ending before they do.
#pragma once

#include <map>
#include <vector>

#include "models/inside_records.hpp"
#include "policies/process.hpp"
#include "sim/simgrid/fabric.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

// A flow goes no faster than its job computes, so time that it loses is not made up.
class Traffic final : public Process {
 public:
  Traffic(const State& state, const SpeedModel& speed, ContentionRecords& records)
      : state_(state), speed_(speed), records_(records), fabric_(*state.cluster.network()) {}

  void begin(Control& control) override { control_ = &control; }
  void on_start(const Run& run) override;
  void on_pace_change(const Run& run) override;
  void on_end(const Run& run) override;
  void on_timer() override;

 private:
  struct Flow {
    FlowId id;
    Bandwidth need;
    double work_left = 0;  // Microseconds of recorded run time.
    double pace = 0;
    Time end = never;  // At that pace, once its job is behind.
  };

  struct Sender {
    std::vector<Flow> flows;
    double pace = 0;      // Of its computing.
    bool behind = false;  // Some flow has been slower than that.
    Time end = Time::min();
  };

  void set_bounds(Sender& sender, const Run& run);
  void review_soon();
  void count_progress();
  void date_flows(JobId job, Sender& sender);

  const State& state_;
  const SpeedModel& speed_;
  ContentionRecords& records_;
  Control* control_ = nullptr;
  Fabric fabric_;
  std::map<JobId, Sender> senders_;
  Time since_;  // The last review.
  bool review_due_ = false;
  Time next_end_ = never;  // Of any flow of a job that is behind.
  Time timer_ = Time::min();
};

}  // namespace joulesim
