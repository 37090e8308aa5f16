// Combines the answers of all of a simulation's gates. See Gate for the meaning of each function.
#pragma once

#include <vector>

#include "sim/gates/gate.hpp"

namespace joulesim {

class AllGates {
 public:
  explicit AllGates(const State& state) : state_(state) {}

  void add(Gate& gate) { gates_.push_back(&gate); }

  // Returns the first `reject`, or else the first `wait`, or else `go`. The priority policy is asked first.
  Verdict judge_job(JobId job, Priority& priority);
  Verdict judge_offer(const Offer& offer);
  // Excludes the hosts that any gate bars, and those that `avoid` (which may be empty) excludes.
  HostFilter bars(JobId job, HostFilter avoid);
  // The lowest of the gates' limits on each host. Empty if no gate sets one.
  HostLimit limits(JobId job);
  // The reason of the first gate that blocks the job by itself, or else of the first that restricts it, or else `go`.
  Verdict why_barred(JobId job);
  void assign_queue(Offer& offer);
  Time promise(JobId job, Time earliest);
  [[nodiscard]] bool keeps_promise(const Offer& offer) const;
  void narrow(QueueFilter& filter) const;

 private:
  template <class Subject, class Parameter>
  void ask(Verdict (Gate::*question)(Parameter), const Subject& subject, Verdict& strictest);

  const State& state_;
  std::vector<Gate*> gates_;
};

}  // namespace joulesim
