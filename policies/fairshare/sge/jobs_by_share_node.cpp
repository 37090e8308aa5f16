#include "policies/fairshare/sge/jobs_by_share_node.hpp"

#include <algorithm>
#include <iterator>

namespace joulesim::sge {

JobsByShareNode::JobsByShareNode(const State& state, const Shares& shares)
    : state_(state),
      shares_(shares),
      sizes_(sizes_of_requests(state)),
      active_(shares.tree),
      running_slots_(shares.tree.nodes().size()),
      pending_(running_slots_.size()) {}

std::deque<JobsByShareNode::Entry>::iterator JobsByShareNode::place_of(JobId job) {
  std::deque<Entry>& jobs = pending_[leaf_of(job)];
  const auto senior = [&](const Entry& other) { return is_senior(state_.jobs, other.job, job); };
  if (jobs.empty() || !senior(jobs.front())) return jobs.begin();
  return senior(jobs.back()) ? jobs.end() : std::ranges::partition_point(jobs, senior);
}

void JobsByShareNode::add_pending(JobId job) {
  settle();
  std::deque<Entry>& jobs = pending_[leaf_of(job)];
  const auto place = place_of(job);
  const auto differs = [&](const Entry& other) {
    return same_array(state_.jobs[other.job], state_.jobs[job]) && !state_.alike(other.job, job);
  };
  if ((place != jobs.begin() && differs(*std::prev(place))) || (place != jobs.end() && differs(*place)))
    irregular_.insert(state_.jobs[job].id);
  const bool is_task = state_.jobs[job].task > 0;
  const Entry* before = place != jobs.begin() ? &*std::prev(place) : nullptr;
  const bool joins = before != nullptr && !is_task && !before->is_task && state_.alike(before->job, job);
  if (!joins && before != nullptr) {  // It may cut a streak in two.
    ++streaks_;
    for (auto after = place; after != jobs.end() && after->streak == before->streak; ++after) after->streak = streaks_;
  }
  jobs.insert(place, {job, state_.jobs[job].request, state_.estimate(job), state_.jobs.request(job).cores, is_task,
                      joins ? before->streak : ++streaks_});
  count_active(job, 1);
}

void JobsByShareNode::settle() {
  for (const JobId job : leaving_) {
    pending_[leaf_of(job)].erase(place_of(job));
    count_active(job, -1);
  }
  leaving_.clear();
}

void JobsByShareNode::count_active(JobId job, int sign) {
  active_.add(leaf_of(job), sign);
  ++edition_;
}

void JobsByShareNode::count_running(JobId job, int sign) {
  count_active(job, sign);
  for (NodeId node = leaf_of(job); node != NodeId{}; node = shares_.tree[node].parent)
    running_slots_[node] += std::int64_t{sign} * state_.jobs.request(job).cores;
}

std::int64_t JobsByShareNode::Walk::skip(const JobsByShareNode& jobs_by_node, NodeId leaf, const QueueFilter& filter,
                                         const Refused& refused) {
  const std::deque<Entry>& pending = jobs_by_node.pending(leaf);
  const std::size_t end = std::min(pending.size(), std::size_t{place_} * 2);
  std::int64_t slots = 0;
  for (auto entry = pending.begin() + place_; place_ < end && !entry->is_task;) {
    if (filter.admits(jobs_by_node.sizes_[entry->request], entry->estimate) && !(refused && refused(entry->job))) break;
    const auto in_its_streak = [&](const Entry& other) { return other.streak == entry->streak; };
    auto next = std::next(entry);
    if (next != pending.end() && in_its_streak(*next)) next = std::partition_point(next, pending.end(), in_its_streak);
    slots += entry->slots * (next - entry);
    place_ += static_cast<std::uint32_t>(next - entry);
    entry = next;
  }
  return slots;
}

std::optional<Unit> JobsByShareNode::Walk::next(const JobsByShareNode& jobs_by_node, NodeId leaf,
                                                std::int64_t most_tasks) {
  const std::deque<Entry>& pending = jobs_by_node.pending(leaf);
  if (place_ == pending.size()) return std::nullopt;
  const JobList& jobs = jobs_by_node.state_.jobs;
  Unit unit{pending[place_].job, leaf, place_, place_ + 1};
  const auto in_its_array = [&](const Entry& other) { return same_array(jobs[other.job], jobs[unit.job]); };
  if (pending[place_].is_task) {
    tasks_ = place_ > 0 && in_its_array(pending[place_ - 1]) ? tasks_ + 1 : 1;
    if (tasks_ == most_tasks)
      unit.end = static_cast<std::uint32_t>(
          std::partition_point(pending.begin() + place_, pending.end(), in_its_array) - pending.begin());
  }
  place_ = unit.end;
  return unit;
}

}  // namespace joulesim::sge
