// Finds when and on which nodes Slurm's backfill expects a job to start.
//
// For a time `from`, the usable nodes are those that no reservation holds from then until the job's limit. The running
// jobs on them are released in batches of growing width, until the job fits. If that is only after some reservation has
// ended, the search begins again from there. So it can miss the earliest start, as Slurm does.
#pragma once

#include <optional>
#include <vector>

#include "policies/backfill/slurm/end_batches.hpp"
#include "policies/backfill/slurm/parameters.hpp"
#include "policies/placement/cons_tres.hpp"

namespace joulesim::slurm {

struct NodePlan {
  Time start;
  std::vector<HostId> hosts;
};

class Planner {
 public:
  Planner(const State& state, const SchedulerParameters& parameters, const NodeTable& table);

  // Begins a search for starts in [from, latest], on the `nodes` of a partition, which may be null for all. It holds
  // until a job starts, or the table gets a reservation that is not from next().
  void begin(Need need, const HostSet* nodes, Time from, Time latest);
  [[nodiscard]] const Need& need() const { return need_; }
  // The plan of one more job with that need. The search goes on from where it found the last one.
  std::optional<NodePlan> next();

 private:
  [[nodiscard]] Time blocked_until(HostId host, Time start) const;
  [[nodiscard]] Time lower_bound(Time from);
  // Takes those of the nodes that are reserved out of `usable_from_`.
  template <class Hosts>
  void mark(const Hosts& hosts);
  void move_to(Time from);
  std::optional<NodePlan> will_run();
  std::optional<NodePlan> choose_nodes(Time time);
  [[nodiscard]] bool overlaps_reservation(const NodePlan& plan) const;

  const State& state_;
  const SchedulerParameters& parameters_;
  const NodeTable& table_;
  ConsTres cons_tres_;
  Need need_;
  std::size_t fewest_nodes_ = 1;
  Time from_;
  Time later_;     // When the first node that is not usable at `from_` is free again.
  Time earliest_;  // The usable nodes have no room for the job before then.
  Time latest_;
  IdVector<HostId, Time> room_from_;    // Running jobs leave no room for a share before then. `never` if it is barred.
  IdVector<HostId, Time> usable_from_;  // The same, but `never` also for a node that is reserved.
  EndBatches batches_;
  std::vector<HostId> last_chosen_;
  std::vector<Time> times_;
  std::vector<HostId> in_time_;                  // The usable nodes that have room by `later_` and `latest_`.
  std::vector<HostId> ready_;                    // Begins with those that have room at the time that is tested.
  IdVector<HostId, const HostResources*> free_;  // What each of those has free then.
};

}  // namespace joulesim::slurm
