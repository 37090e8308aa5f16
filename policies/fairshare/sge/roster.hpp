// The running and pending work on each node of the share tree.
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
#include "policies/sieve.hpp"

namespace joulesim::sge {

// Picks jobs that need no turn in this pass. It must treat those that are State::alike the same.
using Refused = std::function<bool(JobId)>;

class Roster {
 public:
  // All that it takes to pass over a pending job, kept together for speed.
  struct Entry {
    JobId job;
    RequestId request;
    Duration estimate{};
    std::int32_t slots = 0;
    bool is_task = false;
    std::uint64_t streak = 0;  // The same for neighbours that are State::alike and no tasks, and only for those.
  };

  Roster(const State& state, const Shares& shares);

  [[nodiscard]] const ActiveNodes& active() const { return active_; }
  [[nodiscard]] std::int64_t running_slots(NodeId node) const { return running_slots_[node]; }
  [[nodiscard]] const IdVector<RequestId, Size>& sizes() const { return sizes_; }
  // It grows with every change.
  [[nodiscard]] std::uint64_t edition() const { return edition_; }
  // By seniority.
  [[nodiscard]] const std::deque<Entry>& pending(NodeId leaf) const { return pending_[leaf]; }
  // True if the pending tasks of the job's array are all State::alike.
  [[nodiscard]] bool is_regular(JobId job) const { return !irregular_.contains(state_.jobs[job].id); }

  void add_pending(JobId job);
  // The job keeps its place until settle(), so that a pass sees the queue as it was when it began.
  void remove_pending(JobId job) { leaving_.push_back(job); }
  void settle();
  void count_running(JobId job, int sign);

  // A walk over one leaf's pending units. Of an array, only the first `most_tasks` are units.
  class Walk {
   public:
    std::optional<Unit> next(const Roster& roster, NodeId leaf, std::int64_t most_tasks);
    // Passes over jobs that the sieve excludes or that are refused, and returns their slots. It goes about as far again
    // as it has come, so that little is wasted on a leaf whose turn does not come.
    std::int64_t skip(const Roster& roster, NodeId leaf, const Sieve& sieve, const Refused& refused);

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
  std::set<std::int64_t> irregular_;  // Job numbers.
};

}  // namespace joulesim::sge
