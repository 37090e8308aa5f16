#include "sim/gates/all_gates.hpp"

#include <algorithm>
#include <stdexcept>

#include "sim/missing_resources.hpp"

namespace joulesim {

template <class Subject, class Parameter>
void AllGates::ask(Verdict (Gate::*question)(Parameter), const Subject& subject, Verdict& strictest) {
  for (Gate* gate : gates_) {
    const Verdict verdict = (*gate.*question)(subject);
    if (verdict.kind > strictest.kind) strictest = verdict;
  }
  if (strictest.ask_again <= state_.now) throw std::logic_error("a gate asked to wait until a time that has come");
}

Verdict AllGates::judge_job(JobId job, Priority& priority) {
  Verdict verdict = priority.judge(job);
  ask(&Gate::judge_job, job, verdict);
  return verdict;
}

Verdict AllGates::judge_offer(const Offer& offer) {
  Verdict verdict = Verdict::go();
  ask(&Gate::judge_offer, offer, verdict);
  return verdict;
}

HostFilter AllGates::bars(JobId job, HostFilter avoid) {
  for (Gate* gate : gates_) {
    if (HostFilter barred = gate->bars(job)) {
      avoid = [avoid, barred = std::move(barred)](HostId host) { return barred(host) || (avoid && avoid(host)); };
    }
  }
  return avoid;
}

HostLimit AllGates::limits(JobId job) {
  HostLimit all;
  for (Gate* gate : gates_) {
    if (HostLimit limit = gate->limits(job)) {
      all = [all, own = std::move(limit)](HostId host) { return std::min(own(host), all ? all(host) : INT32_MAX); };
    }
  }
  return all;
}

Verdict AllGates::why_barred(JobId job) {
  Verdict first;
  for (Gate* gate : gates_) {
    const HostFilter barred = gate->bars(job);
    const HostLimit limit = gate->limits(job);
    if (!barred && !limit) continue;
    if (!fits_within(state_, job, barred, limit)) return gate->why_barred();
    if (first.kind == Verdict::Kind::go) first = gate->why_barred();
  }
  return first;
}

void AllGates::assign_queue(Offer& offer) {
  offer.queue = {};
  for (Gate* gate : gates_) gate->assign_queue(offer);
}

Time AllGates::promise(JobId job, Time earliest) {
  // Until all agree, since one gate's time may not suit another.
  for (std::size_t agreeing = 0, turn = 0; agreeing < gates_.size() && earliest != never; ++turn) {
    const Time time = gates_[turn % gates_.size()]->promise(job, earliest);
    agreeing = time == earliest ? agreeing + 1 : 1;
    earliest = time;
  }
  return earliest;
}

bool AllGates::keeps_promise(const Offer& offer) const {
  return std::ranges::all_of(gates_, [&](const auto& gate) { return gate->keeps_promise(offer); });
}

void AllGates::narrow(QueueFilter& filter) const {
  for (Gate* gate : gates_) gate->narrow(filter);
}

}  // namespace joulesim
