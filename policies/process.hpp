// The seam for whatever happens to jobs and hosts outside a scheduling pass.
#pragma once

#include <string>
#include <vector>

#include "policies/listener.hpp"

namespace joulesim {

class Process;

// What the other jobs on its hosts make of a run.
struct Conditions {
  double pace = 1;        // Beside that of set_pace().
  std::vector<Use> uses;  // For each slice, or empty to leave them. A change of frequency undoes them.
};

// A request takes effect at the same instant, once the step that raised the event is over, and brings another
// scheduling pass. One about a job that no longer runs is dropped.
class Control {
 public:
  virtual ~Control() = default;

  // Timers alone do not keep a simulation going once every job is over.
  virtual void wake_at(Time time, Process& process) = 0;
  virtual void set_frequency(JobId job, PoolId pool, Frequency frequency) = 0;
  // `pace` is positive, and 1 means unhindered. It multiplies the pace that hosts and frequency give.
  virtual void set_pace(JobId job, double pace) = 0;
  virtual void set_conditions(JobId job, Conditions conditions) = 0;
  // The job keeps its hosts busy until then, even if it is through with its computing. That counts as a slowdown.
  virtual void set_earliest_end(JobId job, Time time) = 0;
  // A suspended job keeps its hosts and does no work.
  virtual void suspend(JobId job) = 0;
  virtual void resume(JobId job) = 0;
  // The job loses its work and waits again.
  virtual void requeue(JobId job) = 0;
  virtual void kill(JobId job, std::string reason) = 0;
  // Jobs on a host that is no longer on are killed.
  virtual void set_host_state(HostId host, HostState state) = 0;
};

class Process : public Listener {
 public:
  // Called once, at the first submit and before any event.
  virtual void begin(Control& control) = 0;
  virtual void on_timer() {}
};

}  // namespace joulesim
