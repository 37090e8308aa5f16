#include "policies/fairshare/sge/roster.hpp"

#include <algorithm>
#include <iterator>

namespace joulesim::sge {

Roster::Roster(const State& state, const Shares& shares)
    : state_(state),
      shares_(shares),
      active_(shares.tree),
      running_slots_(shares.tree.nodes().size()),
      pending_(running_slots_.size()) {}

std::deque<JobId>::iterator Roster::place_of(JobId job) {
  std::deque<JobId>& jobs = pending_[leaf_of(job)];
  const auto senior = [&](JobId other) { return is_senior(state_.jobs, other, job); };
  if (jobs.empty() || !senior(jobs.front())) return jobs.begin();
  return senior(jobs.back()) ? jobs.end() : std::ranges::partition_point(jobs, senior);
}

void Roster::add_pending(JobId job) {
  settle();
  std::deque<JobId>& jobs = pending_[leaf_of(job)];
  const auto place = place_of(job);
  const auto differs = [&](JobId other) {
    return same_array(state_.jobs[other], state_.jobs[job]) && !state_.alike(other, job);
  };
  if ((place != jobs.begin() && differs(*std::prev(place))) || (place != jobs.end() && differs(*place)))
    irregular_.insert(state_.jobs[job].id);
  jobs.insert(place, job);
  active_.add(leaf_of(job), 1);
}

void Roster::settle() {
  for (const JobId job : leaving_) {
    pending_[leaf_of(job)].erase(place_of(job));
    active_.add(leaf_of(job), -1);
  }
  leaving_.clear();
}

void Roster::count_running(JobId job, int sign) {
  active_.add(leaf_of(job), sign);
  for (NodeId node = leaf_of(job); node != NodeId{}; node = shares_.tree[node].parent)
    running_slots_[node] += std::int64_t{sign} * state_.jobs.request(job).cores;
}

std::optional<Unit> Roster::Walk::next(const Roster& roster, NodeId leaf, std::int64_t most_tasks) {
  const std::deque<JobId>& pending = roster.pending(leaf);
  if (place_ == pending.size()) return std::nullopt;
  const JobList& jobs = roster.state_.jobs;
  Unit unit{pending[place_], leaf, place_, place_ + 1};
  const auto in_its_array = [&](JobId other) { return same_array(jobs[other], jobs[unit.job]); };
  if (jobs[unit.job].task > 0) {
    tasks_ = place_ > 0 && in_its_array(pending[place_ - 1]) ? tasks_ + 1 : 1;
    if (tasks_ == most_tasks)
      unit.end = static_cast<std::uint32_t>(
          std::partition_point(pending.begin() + place_, pending.end(), in_its_array) - pending.begin());
  }
  place_ = unit.end;
  return unit;
}

}  // namespace joulesim::sge
