#include "sim/gates/dependency.hpp"

#include <fmt/core.h>

#include "models/text/parse.hpp"

namespace joulesim {

DependencyGate::DependencyGate(const State& state, const IdVector<JobId, JobRecord>& records, Notes& notes)
    : state_(state), records_(records) {
  for (const Request& request : state.jobs.requests) {
    std::vector<Predecessor*>& awaited = awaited_.emplace_back();
    for (const std::string_view id : split(state.jobs.names[request.after], id_separators))
      awaited.push_back(&by_id_[parse_integer(id).value_or(0)]);
  }
  for (const JobId job : state.jobs.all.ids()) {
    if (const auto named = by_id_.find(state.jobs[job].id); named != by_id_.end()) named->second.left.push_back(job);
  }
  std::vector<std::string> unknown;
  for (auto& [id, predecessor] : by_id_) {
    predecessor.reason = fmt::format("it comes after job {}", id);
    if (predecessor.left.empty()) unknown.push_back(std::to_string(id));
  }
  if (!unknown.empty())
    notes.assume(
        fmt::format("Named in `after` but not in the workload, and taken as over: {}.", list_some(unknown, 8)));
}

bool DependencyGate::is_over(Predecessor& predecessor) const {
  std::vector<JobId>& left = predecessor.left;
  while (!left.empty() && left.back().value < records_.size() && records_[left.back()].is_over()) left.pop_back();
  return left.empty();
}

Verdict DependencyGate::judge_job(JobId job) {
  for (Predecessor* predecessor : awaited_[state_.jobs[job].request]) {
    if (!is_over(*predecessor)) return Verdict::wait(Cause::dependency, predecessor->reason);
  }
  return Verdict::go();
}

}  // namespace joulesim
