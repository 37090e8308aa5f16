// The events of a simulation. Every policy, gate and process receives them, and overrides those that it needs.
#pragma once
#include "models/state/state.hpp"

namespace joulesim {

// Each event is delivered after State has changed.
class Listener {
 public:
  Listener() = default;
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener() = default;

  virtual void on_submit(JobId /*job*/) {}
  // The job has been allocated its hosts. If some must wake first, the job is "staged": it holds the hosts, and begins
  // to run later, with on_launch() and then on_speed_change().
  virtual void on_start(const RunningJob& /*run*/) {}
  virtual void on_launch(const RunningJob& /*run*/) {}
  // Also called for a change of frequency, a suspension or a resumption.
  virtual void on_speed_change(const RunningJob& /*run*/) {}
  // The job has completed, or was killed or requeued. Its resources are already free.
  virtual void on_end(const RunningJob& /*run*/) {}
  // The job has left the system for good, whatever its outcome and even if it never started. Follows any on_end().
  virtual void on_over(JobId /*job*/) {}
  // At a warm start, for each job that ran before the run began. It follows on_start() of those that still run.
  virtual void on_past_run(const PastRun& /*run*/) {}
  // The hosts changed state. They all belong to one pool, and now have the same state.
  virtual void on_host_change(HostRange /*hosts*/) {}
};

}  // namespace joulesim
