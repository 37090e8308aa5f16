// The running and pending jobs at each node of Grid Engine's share tree.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "models/availability/step_function.hpp"
#include "models/shares/active_nodes.hpp"
#include "models/shares/shares.hpp"
#include "policies/fairshare/sge/unit.hpp"

namespace joulesim::sge {

class JobsByShareNode {
  // Keyed by the array's seniority, without a job.
  using Arrays = std::map<Seniority, std::deque<JobId>>;

 public:
  JobsByShareNode(const State& state, const Shares& shares);

  [[nodiscard]] const ActiveNodes& active() const { return active_; }
  // Counts only the running jobs.
  [[nodiscard]] const ActiveNodes& busy() const { return busy_; }
  [[nodiscard]] std::int64_t running_slots(NodeId node) const { return running_slots_[node]; }
  [[nodiscard]] bool has_pending(NodeId leaf) const { return active_.count(leaf) > busy_.count(leaf); }
  // A version number that increases with every change.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  // Only the first `most_tasks` pending tasks of an array are units. This is the job, or else the last of those.
  [[nodiscard]] JobId unit_of(JobId job, std::int64_t most_tasks) const;
  // The slots of the pending units of the leaf that are senior to the job's. An array's tasks must have equal slots.
  [[nodiscard]] std::int64_t slots_before(JobId job, std::int64_t most_tasks) const;

  void add_pending(JobId job);
  // The removal is deferred until settle(), so that a pass sees the queue as it was when the pass began.
  void remove_pending(JobId job) { leaving_.push_back(job); }
  void settle();
  void count_running(JobId job, int sign);

  // Iterates over one leaf's pending units, oldest first.
  class Walk {
   public:
    Walk(const JobsByShareNode& jobs_by_node, NodeId leaf, std::int64_t most_tasks);

    std::optional<Unit> next();

   private:
    NodeId leaf_;
    std::int64_t most_tasks_;
    StepFunction<Seniority>::Cursor single_;
    Arrays::const_iterator array_;
    Arrays::const_iterator arrays_end_;
    std::uint32_t task_ = 0;
  };

 private:
  struct Pending {
    StepFunction<Seniority> slots;  // Rises by the slots of each job that is no array task.
    Arrays arrays;
  };

  [[nodiscard]] NodeId leaf_of(JobId job) const { return shares_.leaf_of[state_.jobs[job].owner]; }
  [[nodiscard]] Seniority array_of(JobId job) const { return {state_.submitted(job), state_.jobs[job].id}; }
  [[nodiscard]] std::int64_t place_in_array(JobId job, std::int64_t most_tasks) const;
  void count_active(JobId job, int sign);

  const State& state_;
  const Shares& shares_;
  ActiveNodes active_;
  ActiveNodes busy_;
  IdVector<NodeId, std::int64_t> running_slots_;
  IdVector<NodeId, Pending> pending_;
  std::uint64_t revision_ = 0;
  std::vector<JobId> leaving_;
};

}  // namespace joulesim::sge
