#include "policies/priority/job_line.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace joulesim {

IdVector<RequestId, Size> sizes_of_requests(const State& state) {
  IdVector<RequestId, Size> sizes;
  for (const Request& request : state.jobs.requests) sizes.add(size_of(Demand(request, state.cluster), state.cluster));
  return sizes;
}

void JobLine::Block::include(const Group& group) {
  least_size.lower_to(group.size);
  least_limit = std::min(least_limit, group.limit);
}

void JobLine::Block::tighten() {
  least_size = {};
  least_limit = Duration::max();
  for (const Group& group : groups) include(group);
  exact = true;
}

void JobLine::add(JobId job) {
  const Group group{{job, job + 1}, sizes_[jobs_[job].request], jobs_[job].limit};
  if (!blocks_.empty() && !blocks_.back().groups.empty()) {
    IdRange<JobId>& last = blocks_.back().groups.back().jobs;
    if (job < last.last) {
      insert_between(group);
      return;
    }
    if (job == last.last && jobs_.alike(last.first, job)) {
      ++last.last;
      return;
    }
  }
  if (blocks_.empty() || blocks_.back().groups.size() >= groups_in_a_block) blocks_.emplace_back();
  blocks_.back().groups.push_back(group);
  blocks_.back().include(group);
}

// A job that was held or requeued gets its old place back.
void JobLine::insert_between(const Group& group) {
  const auto earlier = [&](const Group& other) { return other.jobs.first < group.jobs.first; };
  const auto block = std::ranges::partition_point(blocks_, [&](const Block& b) { return earlier(b.groups.back()); });
  std::vector<Group>& groups = block->groups;
  groups.insert(std::ranges::partition_point(groups, earlier), group);
  block->include(group);
  if (groups.size() < 2 * groups_in_a_block) return;
  Block upper{.groups = {groups.begin() + groups_in_a_block, groups.end()}};
  upper.tighten();
  groups.resize(groups_in_a_block);
  block->tighten();
  blocks_.insert(std::next(block), std::move(upper));
}

void JobLine::rewind() {
  block_ = blocks_.begin();
  group_ = 0;
  given_ = false;
}

std::optional<JobId> JobLine::next(const Sieve& sieve) {
  if (std::exchange(given_, false)) ++group_;
  for (; block_ != blocks_.end(); ++block_, group_ = 0) {
    if (!sieve.admits(block_->least_size, block_->least_limit)) continue;
    const std::vector<Group>& groups = block_->groups;
    for (std::size_t at = group_; at < groups.size(); ++at) {
      if (!sieve.admits(groups[at].size, groups[at].limit)) continue;
      group_ = at;
      given_ = true;
      return groups[at].jobs.first;
    }
    if (!block_->exact) block_->tighten();
  }
  return std::nullopt;
}

void JobLine::take() {
  given_ = false;
  std::vector<Group>& groups = block_->groups;
  if (++groups[group_].jobs.first < groups[group_].jobs.last) return;
  groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(group_));
  block_->exact = false;
  if (groups.empty() && blocks_.size() > 1) block_ = blocks_.erase(block_);
}

}  // namespace joulesim
