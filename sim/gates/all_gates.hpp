// A simulation's gates, asked as one. Its functions are those of Gate.
#pragma once

#include <vector>

#include "sim/gates/gate.hpp"

namespace joulesim {

class AllGates {
 public:
  explicit AllGates(const State& state) : state_(state) {}

  void add(Gate& gate) { gates_.push_back(&gate); }

  // The first to say "reject" decides, or else the first to say "wait". The priority policy is the first of all.
  Verdict judge_job(JobId job, Priority& priority);
  Verdict judge_offer(const Offer& offer);
  // Together with those that `avoid`, if given, picks.
  HostFilter bars(JobId job, HostFilter avoid);
  // The lowest of all. Empty for none.
  HostLimit limits(JobId job);
  // That of the first gate that alone keeps the job out, or else of the first that helps to. Go if none does.
  Verdict why_barred(JobId job);
  void assign_queue(Offer& offer);
  Time promise(JobId job, Time earliest);
  [[nodiscard]] bool keeps_promise(const Offer& offer) const;
  void narrow(Sieve& sieve) const;

 private:
  template <class Subject, class Parameter>
  void ask(Verdict (Gate::*question)(Parameter), const Subject& subject, Verdict& strictest);

  const State& state_;
  std::vector<Gate*> gates_;
};

}  // namespace joulesim
