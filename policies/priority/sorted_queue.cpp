#include "policies/priority/sorted_queue.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace joulesim {

void SortedQueue::Block::include(const Group& group) {
  least_size.lower_to(group.size);
  least_estimate = std::min(least_estimate, group.estimate);
}

void SortedQueue::Block::tighten() {
  least_size = {};
  least_estimate = Duration::max();
  for (const Group& group : groups) include(group);
  exact = true;
}

void SortedQueue::add(JobId job, double rank) {
  given_.reset();
  const Group group{{job, job + 1}, sizes_[state_.jobs[job].request], state_.estimate(job), place_of(job, rank)};
  if (!empty()) {
    Group& last = blocks_.back().groups.back();
    if (!last.precedes(job, group.place)) return insert_between(group);
    if (extend(last, job, group.place)) return;
  }
  if (blocks_.empty() || blocks_.back().groups.size() >= groups_in_a_block) blocks_.emplace_back();
  blocks_.back().groups.push_back(group);
  blocks_.back().include(group);
}

bool SortedQueue::extend(Group& group, JobId job, const Place& place) const {
  if (job != group.jobs.last || place != group.place || !state_.alike(group.jobs.first, job)) return false;
  ++group.jobs.last;
  return true;
}

void SortedQueue::seek(JobId job, const Place& place) {
  const auto earlier = [&](const Group& other) { return other.precedes(job, place); };
  block_ = std::ranges::partition_point(blocks_, [&](const Block& block) { return earlier(block.groups.back()); });
  group_ = static_cast<std::size_t>(std::ranges::partition_point(block_->groups, earlier) - block_->groups.begin());
}

void SortedQueue::insert_between(const Group& group) {
  const JobId job = group.jobs.first;
  seek(job, group.place);
  std::vector<Group>& groups = block_->groups;
  if (group_ > 0 ? extend(groups[group_ - 1], job, group.place)
                 : block_ != blocks_.begin() && extend(std::prev(block_)->groups.back(), job, group.place)) {
    return;
  }
  groups.insert(groups.begin() + static_cast<std::ptrdiff_t>(group_), group);
  block_->include(group);
  if (groups.size() < 2 * groups_in_a_block) return;
  Block upper{.groups = {groups.begin() + groups_in_a_block, groups.end()}};
  upper.tighten();
  groups.resize(groups_in_a_block);
  block_->tighten();
  blocks_.insert(std::next(block_), std::move(upper));
}

void SortedQueue::rewind() {
  block_ = blocks_.begin();
  group_ = 0;
  given_.reset();
}

std::optional<JobId> SortedQueue::next(const QueueFilter& filter) {
  if (const auto last = std::exchange(given_, std::nullopt)) {
    const Group& group = block_->groups[group_];
    if (filter.repeats && *last + 1 < group.jobs.last && filter.admits(group.size, group.estimate))
      return given_ = *last + 1;
    ++group_;
  }
  for (; block_ != blocks_.end(); ++block_, group_ = 0) {
    if (!filter.admits(block_->least_size, block_->least_estimate)) continue;
    const std::vector<Group>& groups = block_->groups;
    for (std::size_t at = group_; at < groups.size(); ++at) {
      if (!filter.admits(groups[at].size, groups[at].estimate)) continue;
      group_ = at;
      return given_ = groups[at].jobs.first;
    }
    if (!block_->exact) block_->tighten();
  }
  return std::nullopt;
}

void SortedQueue::take(JobId job, double rank) {
  if (std::exchange(given_, std::nullopt) != job) seek(job, place_of(job, rank));
  std::vector<Group>& groups = block_->groups;
  const auto here = [&] { return groups.begin() + static_cast<std::ptrdiff_t>(group_); };
  if (job != here()->jobs.first) {
    Group before = *here();
    before.jobs.last = here()->jobs.first = job;
    groups.insert(here(), before);
    ++group_;
  }
  if (++here()->jobs.first < here()->jobs.last) return;
  groups.erase(here());
  block_->exact = false;
  if (groups.empty() && blocks_.size() > 1) block_ = blocks_.erase(block_);
}

}  // namespace joulesim
