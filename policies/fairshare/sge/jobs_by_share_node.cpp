#include "policies/fairshare/sge/jobs_by_share_node.hpp"

#include <algorithm>

namespace joulesim::sge {

JobsByShareNode::JobsByShareNode(const State& state, const Shares& shares)
    : state_(state),
      shares_(shares),
      active_(shares.tree),
      busy_(shares.tree),
      running_slots_(shares.tree.nodes().size()),
      pending_(running_slots_.size()) {}

void JobsByShareNode::add_pending(JobId job) {
  settle();
  Pending& pending = pending_[leaf_of(job)];
  if (state_.jobs[job].task == 0) {
    pending.slots.add_from(seniority_of(state_, job), state_.jobs.request(job).cores);
  } else if (std::deque<JobId>& tasks = pending.arrays[array_of(job)]; tasks.empty() || tasks.back() < job) {
    tasks.push_back(job);
  } else {
    tasks.insert(std::ranges::lower_bound(tasks, job), job);
  }
  count_active(job, 1);
}

void JobsByShareNode::settle() {
  for (const JobId job : leaving_) {
    Pending& pending = pending_[leaf_of(job)];
    count_active(job, -1);
    if (state_.jobs[job].task == 0) {
      pending.slots.add_from(seniority_of(state_, job), -state_.jobs.request(job).cores);
      continue;
    }
    const auto array = pending.arrays.find(array_of(job));
    std::deque<JobId>& tasks = array->second;
    tasks.erase(tasks.front() == job ? tasks.begin() : std::ranges::lower_bound(tasks, job));
    if (tasks.empty()) pending.arrays.erase(array);
  }
  leaving_.clear();
}

void JobsByShareNode::count_active(JobId job, int sign) {
  active_.add(leaf_of(job), sign);
  ++revision_;
}

void JobsByShareNode::count_running(JobId job, int sign) {
  count_active(job, sign);
  busy_.add(leaf_of(job), sign);
  for (NodeId node = leaf_of(job); node != NodeId{}; node = shares_.tree[node].parent)
    running_slots_[node] += std::int64_t{sign} * state_.jobs.request(job).cores;
}

std::int64_t JobsByShareNode::place_in_array(JobId job, std::int64_t most_tasks) const {
  const std::deque<JobId>& tasks = pending_[leaf_of(job)].arrays.at(array_of(job));
  if (tasks.front() == job) return 0;
  return std::min<std::int64_t>(std::ranges::lower_bound(tasks, job) - tasks.begin(), most_tasks - 1);
}

JobId JobsByShareNode::unit_of(JobId job, std::int64_t most_tasks) const {
  if (state_.jobs[job].task == 0) return job;
  return pending_[leaf_of(job)].arrays.at(array_of(job))[static_cast<std::size_t>(place_in_array(job, most_tasks))];
}

std::int64_t JobsByShareNode::slots_before(JobId job, std::int64_t most_tasks) const {
  const Pending& pending = pending_[leaf_of(job)];
  const bool is_task = state_.jobs[job].task > 0;
  const Seniority own = is_task ? array_of(job) : seniority_of(state_, job);
  std::int64_t slots =
      pending.slots.at(own) + state_.jobs.request(job).cores * (is_task ? place_in_array(job, most_tasks) : -1);
  for (const auto& [seniority, tasks] : pending.arrays) {
    if (seniority >= own) break;
    slots += std::min(std::ssize(tasks), most_tasks) * state_.jobs.request(tasks.front()).cores;
  }
  return slots;
}

JobsByShareNode::Walk::Walk(const JobsByShareNode& jobs_by_node, NodeId leaf, std::int64_t most_tasks)
    : leaf_(leaf),
      most_tasks_(most_tasks),
      single_(jobs_by_node.pending_[leaf].slots, {Time::min()}),
      array_(jobs_by_node.pending_[leaf].arrays.begin()),
      arrays_end_(jobs_by_node.pending_[leaf].arrays.end()) {}

std::optional<Unit> JobsByShareNode::Walk::next() {
  const auto* single = single_.next_step();
  if (array_ != arrays_end_ && (single == nullptr || array_->first < single->at)) {
    const std::deque<JobId>& tasks = array_->second;
    const auto end = task_ + 1 == most_tasks_ ? static_cast<std::uint32_t>(tasks.size()) : task_ + 1;
    const Unit unit{tasks[task_], leaf_, &tasks, task_, end};
    task_ = end == tasks.size() ? 0 : end;
    if (task_ == 0) ++array_;
    return unit;
  }
  if (single == nullptr) return std::nullopt;
  single_.move_to(single->at);
  return Unit{single->at.job, leaf_};
}

}  // namespace joulesim::sge
