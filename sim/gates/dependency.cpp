#include "sim/gates/dependency.hpp"

#include <fmt/core.h>

#include "models/text/parse.hpp"

namespace joulesim {

DependencyGate::DependencyGate(const State& state, Notes& notes) : state_(state) {
  for (const Request& request : state.jobs.requests) {
    std::vector<Predecessor*>& awaited = awaited_.emplace_back();
    for (const std::string_view id : split(state.jobs.names[request.after], id_separators))
      awaited.push_back(&by_id_[parse_integer(id).value_or(0)]);
  }
  for (const JobId job : state.jobs.all.ids()) {
    if (const auto named = by_id_.find(state.jobs[job].id); named != by_id_.end()) ++named->second.left;
  }
  std::vector<std::string> unknown;
  for (auto& [id, predecessor] : by_id_) {
    predecessor.reason = fmt::format("it comes after job {}", id);
    if (predecessor.left == 0) unknown.push_back(std::to_string(id));
  }
  if (!unknown.empty())
    notes.assume(
        fmt::format("Named in `after` but not in the workload, and taken as over: {}.", list_some(unknown, 8)));
}

void DependencyGate::on_over(JobId job) {
  if (const auto named = by_id_.find(state_.jobs[job].id); named != by_id_.end()) --named->second.left;
}

Verdict DependencyGate::judge_job(JobId job) {
  for (const Predecessor* predecessor : awaited_[state_.jobs[job].request]) {
    if (predecessor->left > 0) return Verdict::wait(Cause::dependency, predecessor->reason);
  }
  return Verdict::go();
}

}  // namespace joulesim
