// The running and pending jobs at each node of Grid Engine's share tree.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "models/shares/active_nodes.hpp"
#include "models/state/state.hpp"
#include "policies/fairshare/sge/unit.hpp"
#include "policies/queue_filter.hpp"

namespace joulesim::sge {

// True for a job that this pass need not try. It must give equivalent jobs (State::alike) the same answer.
using Refused = std::function<bool(JobId)>;

class JobsByShareNode {
 public:
  // The fields needed to skip a pending job, stored together for speed.
  struct Entry {
    JobId job;
    RequestId request;
    Duration estimate{};
    std::int32_t slots = 0;
    bool is_task = false;
    std::uint64_t streak = 0;  // Shared only by adjacent equivalent jobs (State::alike) that are not array tasks.
  };

  JobsByShareNode(const State& state, const Shares& shares);

  [[nodiscard]] const ActiveNodes& active() const { return active_; }
  [[nodiscard]] std::int64_t running_slots(NodeId node) const { return running_slots_[node]; }
  [[nodiscard]] const IdVector<RequestId, Size>& sizes() const { return sizes_; }
  // A version number that increases with every change.
  [[nodiscard]] std::uint64_t revision() const { return edition_; }
  // The leaf's pending jobs, oldest first (see is_senior).
  [[nodiscard]] const std::deque<Entry>& pending(NodeId leaf) const { return pending_[leaf]; }
  // True if all pending tasks of the job's array are equivalent (State::alike).
  [[nodiscard]] bool is_regular(JobId job) const { return !irregular_.contains(state_.jobs[job].id); }

  void add_pending(JobId job);
  // The removal is deferred until settle(), so that a pass sees the queue as it was when the pass began.
  void remove_pending(JobId job) { leaving_.push_back(job); }
  void settle();
  void count_running(JobId job, int sign);

  // Iterates over one leaf's pending units. Only the first `most_tasks` tasks of an array count as units.
  class Walk {
   public:
    std::optional<Unit> next(const JobsByShareNode& jobs_by_node, NodeId leaf, std::int64_t most_tasks);
    // Skips jobs that are filtered out or refused, and returns their total slots. It stops at about twice its current
    // position, so that little work is wasted on a leaf whose turn never comes.
    std::int64_t skip(const JobsByShareNode& jobs_by_node, NodeId leaf, const QueueFilter& filter,
                      const Refused& refused);

   private:
    std::uint32_t place_ = 0;
    std::int64_t tasks_ = 0;
  };

 private:
  [[nodiscard]] NodeId leaf_of(JobId job) const { return shares_.leaf_of[state_.jobs[job].owner]; }
  std::deque<Entry>::iterator place_of(JobId job);
  void count_active(JobId job, int sign);

  const State& state_;
  const Shares& shares_;
  IdVector<RequestId, Size> sizes_;
  ActiveNodes active_;
  IdVector<NodeId, std::int64_t> running_slots_;
  IdVector<NodeId, std::deque<Entry>> pending_;
  std::uint64_t edition_ = 0;
  std::uint64_t streaks_ = 0;
  std::vector<JobId> leaving_;
  std::set<std::int64_t> irregular_;  // The job numbers of arrays whose tasks differ.
};

}  // namespace joulesim::sge
