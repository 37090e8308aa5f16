// Finds when and on which nodes Slurm's backfill expects a job to start.
//
// For a time `from`, the usable nodes are those that no reservation holds from then until the job's limit. The running
// jobs on them are released in batches of growing width, until the job fits. If that is only after some reservation has
// ended, the search begins again from there. So it can miss the earliest start, as Slurm does.
#pragma once

#include <optional>
#include <vector>

#include "policies/backfill/slurm/node_table.hpp"
#include "policies/backfill/slurm/parameters.hpp"
#include "policies/placement/cons_tres.hpp"

namespace joulesim::slurm {

struct NodePlan {
  Time start;
  std::vector<HostId> hosts;
};

class Planner {
 public:
  Planner(const State& state, const SchedulerParameters& parameters, const NodeTable& table)
      : state_(state), parameters_(parameters), table_(table), cons_tres_(state.cluster), usable_(state.hosts.size()) {}

  // A plan on the `nodes` of a partition, which may be null for all. Nothing if none starts in [from, latest].
  std::optional<NodePlan> plan(const Need& need, const HostSet* nodes, Time from, Time latest);

 private:
  struct Candidate {
    HostId host;
    Time room_from;  // Running jobs leave no room for a share before then.
  };

  void find_candidates(const HostSet* nodes);
  [[nodiscard]] Time blocked_until(HostId host, Time start) const;
  [[nodiscard]] Time lower_bound(Time from);
  // Marks the usable nodes, and returns when the first of the others is free again.
  Time mark_usable(Time from);
  [[nodiscard]] bool is_on_usable(const RunningJob& run) const;
  std::optional<NodePlan> will_run(Time latest);
  std::optional<NodePlan> choose_nodes(Time time);
  [[nodiscard]] bool overlaps_reservation(const NodePlan& plan) const;

  const State& state_;
  const SchedulerParameters& parameters_;
  const NodeTable& table_;
  ConsTres cons_tres_;
  const Need* need_ = nullptr;
  std::size_t fewest_nodes_ = 1;
  std::vector<Candidate> candidates_;  // In order of id.
  IdVector<HostId, std::uint8_t> usable_;
  std::vector<Time> times_;
};

// Rounds down to a multiple of Unix time.
inline Time floor_to(Time time, Duration step) { return time == never ? never : time - time.time_since_epoch() % step; }

}  // namespace joulesim::slurm
