// The seam for whatever happens to jobs and hosts outside a scheduling pass.
#pragma once

#include <optional>
#include <string>
#include <string_view>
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
  // A suspended job does no work until every cause is gone. A staged one cannot be suspended.
  virtual void set_stopped(JobId job, Stop cause, bool stopped) = 0;
  void suspend(JobId job) { set_stopped(job, Stop::user, true); }
  void resume(JobId job) { set_stopped(job, Stop::user, false); }
  // The job loses its work and waits again.
  virtual void requeue(JobId job) = 0;
  virtual void kill(JobId job, std::string reason) = 0;
  // The same, but its work counts as wasted. `reason` is a literal.
  virtual void lose(JobId job, std::string_view reason) = 0;

  // Those of them that are on and idle go down, and do not resume before `least` has passed. `via` is their pool's.
  virtual void put_to_sleep(HostRange hosts, const SleepState& via, Duration least) = 0;
  virtual void wake(HostRange hosts) = 0;
  // A host opens when each closing has been undone. Jobs on one that is down or absent are lost.
  virtual void set_closed(HostRange hosts, Closure closure, bool closed) = 0;
  // For a process that keeps a host's state by itself, in place of the three above.
  virtual void set_host_state(HostId host, HostState state) = 0;
};

// When backfill means to start a waiting job.
struct Reservation {
  JobId job;
  Time time;
};

// The queue after a pass. Each answer costs about as much as a short pass.
class QueueView {
 public:
  virtual ~QueueView() = default;

  // The first waiting job that its gates let go.
  virtual std::optional<JobId> head() = 0;
  virtual std::vector<Reservation> reservations() = 0;
};

class Process : public Listener {
 public:
  // Called once, at the first submit and before any event.
  virtual void begin(Control& control) = 0;
  virtual void on_timer() {}
  // True if its timers go on for ever. They keep a cluster on which nothing runs going for a year, and no longer.
  [[nodiscard]] virtual bool repeats() const { return false; }
  // True if it is to hear on_pass().
  [[nodiscard]] virtual bool watches_queue() const { return false; }
  // Also when there was no job to look at.
  virtual void on_pass(QueueView& /*queue*/) {}
};

}  // namespace joulesim
