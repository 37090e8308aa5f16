// The events of a simulation, for policies and processes that want them.
#pragma once

#include "models/state/state.hpp"

namespace joulesim {

// Every event is told after the state has changed.
class Listener {
 public:
  Listener() = default;
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener() = default;

  virtual void on_submit(JobId /*job*/) {}
  // The job has its hosts. If it is staged, it begins to run later, with on_launch() and on_pace_change().
  virtual void on_start(const Run& /*run*/) {}
  virtual void on_launch(const Run& /*run*/) {}
  // Also a change of frequency, a suspension or a resumption.
  virtual void on_pace_change(const Run& /*run*/) {}
  // Also when it is killed or requeued. Its hosts are already free.
  virtual void on_end(const Run& /*run*/) {}
  // It will not run again, however it ended and even if it never started. After any on_end().
  virtual void on_over(JobId /*job*/) {}
  // They are of one pool, and now in one state.
  virtual void on_host_change(HostRange /*hosts*/) {}
};

}  // namespace joulesim
