// The objects through which a Python backfill or sleep policy acts on the simulation.
#pragma once

#include <set>

#include "policies/policy.hpp"
#include "python/native/native.hpp"

namespace joulesim::python {

void bind_controls(py::module_& module);

// Wraps a scheduling Pass, which has one cursor, so that Python can run several iterators and visit jobs in any order.
class Queue {
 public:
  struct Walk {
    CheckedRef<Queue> queue;
    std::uint64_t number = 0;
    std::set<JobId> seen;
  };

  Queue(StateLoan state, Pass& pass) : state_(std::move(state)), pass_(pass), pending_(pass.pending()) {}

  std::uint64_t new_walk() { return ++walks_; }
  JobView next(Walk& walk);
  std::optional<Placed> offer(const JobView& job);
  void start(const JobView& job);
  std::optional<double> earliest(const JobView& job);
  std::optional<double> reserve(const JobView& job, bool flexible);
  void release(const JobView& job);
  void review_by(double seconds);
  void call_again_at(double seconds);

 private:
  StateLoan state_;
  Pass& pass_;
  PendingJobs pending_;
  std::uint64_t walks_ = 0;
  std::uint64_t cursor_of_ = 0;  // The number of the Walk (Python iterator) that last moved the cursor.
  const Offer* offer_ = nullptr;
};

// Lets a Python sleep policy put hosts to sleep and wake them, and tracks since when each host has been idle.
class Power {
 public:
  Power(StateLoan state, Control& control, Process& owner);

  // Updates the idle times of these hosts. Call it after every event that affects them.
  void refresh(HostRange hosts);
  void set_queue(QueueView& queue) { queue_ = &queue; }

  [[nodiscard]] py::dict idle() const;
  std::optional<JobView> first_waiting();
  void sleep(const HostView& host, const std::optional<std::string>& state);
  void wake(const HostView& host);
  void call_again_at(double seconds);

 private:
  StateLoan state_;
  Control& control_;
  Process& owner_;
  QueueView* queue_ = nullptr;
  IdVector<HostId, Time> idle_since_;
  IdVector<HostId, Time> woken_at_;
  std::set<Time> alarms_;
};

}  // namespace joulesim::python
