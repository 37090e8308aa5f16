#include "sim/gates/dependency.hpp"

#include <utility>

namespace joulesim {

template <class Change>
void DependencyGate::for_those_of(JobId job, bool only_start, Change change) {
  for (const std::int32_t task : {Awaited::all_tasks, state_.jobs[job].task}) {
    if (const auto named = named_.find({state_.jobs[job].id, task, only_start}); named != named_.end())
      change(named->second);
  }
}

DependencyGate::DependencyGate(const State& state) : state_(state), has_started_(state.jobs.all.size()) {
  for (const Request& request : state.jobs.requests) {
    std::vector<const Predecessor*>& own = awaited_.emplace_back();
    for (const Awaited& awaited : all_awaited(state.jobs.names[request.after])) {
      Predecessor& predecessor = named_[awaited];
      predecessor.reason = std::string("it comes after ") + (awaited.only_start ? "the start of " : "") + "job " +
                           to_text(Awaited{awaited.id, awaited.task});
      own.push_back(&predecessor);
    }
  }
  for (const JobId job : state.jobs.all.ids()) {
    for (const bool only_start : {false, true}) for_those_of(job, only_start, [](Predecessor& any) { ++any.count; });
  }
}

void DependencyGate::on_submit(JobId job) {
  for (const bool only_start : {false, true}) for_those_of(job, only_start, [](Predecessor& any) { ++any.submitted; });
}

void DependencyGate::settle(JobId job, bool only_start) {
  if (only_start && std::exchange(has_started_[job], 1) != 0) return;
  for_those_of(job, only_start, [&](Predecessor& any) {
    ++any.settled;
    any.last_settled = state_.now;
    // A job that waited for it may have been passed over already in this instant.
    if (any.settled == any.submitted) control_->wake_at(state_.now, *this);
  });
}

void DependencyGate::on_over(JobId job) {
  settle(job, true);
  settle(job, false);
}

Verdict DependencyGate::judge_job(JobId job) {
  const Request& request = state_.jobs.request(job);
  const Predecessor* last = nullptr;
  for (const Predecessor* any : awaited_[state_.jobs[job].request]) {
    const bool only_known = request.after_earlier && any->submitted > 0;
    if (any->settled < (only_known ? any->submitted : any->count)) return Verdict::wait(Cause::dependency, any->reason);
    if (any->count > 0 && (last == nullptr || any->last_settled > last->last_settled)) last = any;
  }
  if (last == nullptr) return Verdict::go();
  const Time ready = last->last_settled + request.think_time;
  return ready > state_.now ? Verdict::wait(Cause::dependency, last->reason, ready) : Verdict::go();
}

}  // namespace joulesim
