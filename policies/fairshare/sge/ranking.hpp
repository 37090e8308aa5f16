// The share-tree tickets of pending units, which are ranked from the leaves up.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "policies/fairshare/sge/entitlements.hpp"
#include "policies/fairshare/sge/jobs_by_share_node.hpp"

namespace joulesim::sge {

// Each node yields units to its parent by descending key, so the cost of the first few is independent of queue length.
class Ranking {
 public:
  Ranking(const State& state, const Config& config, const ShareTree& tree, const JobsByShareNode& jobs_by_node,
          const Entitlements& entitlements);

  // Begins a cycle. It copies the running slots and entitlements that it needs, so those may change afterwards.
  void begin();
  // Sets the share-tree tickets of `units`, which must be all the pending units.
  void give_tickets(std::span<Unit> units);

  // The next three are the alternative to give_tickets() if no unit has a Unit::carry or a job share.
  // The most tickets that any pending unit has.
  [[nodiscard]] double most_tickets() const;
  // No pending job of the leaf has more tickets, unless tickets_of() would return them at once.
  [[nodiscard]] double most_tickets(NodeId leaf) const {
    const Node& branch = nodes_[nodes_[leaf].branch];
    return branch.pot / branch.divisor;
  }
  // The tickets of a pending job, if they are known. Where leaves compete within a branch, they become known in order
  // of rank, and `ranks_more` moves that order on.
  std::optional<double> tickets_of(JobId job, NodeId leaf, bool ranks_more);

  // How many pending tasks of each array get tickets of their own in this cycle.
  [[nodiscard]] std::int64_t most_tasks() const { return most_tasks_; }
  // The leaves that have pending units.
  [[nodiscard]] std::span<const NodeId> leaves() const { return leaves_; }

 private:
  struct Entry {
    double key = 0;
    std::uint32_t unit = 0;  // An index of `units_`.
    NodeId source;
  };

  struct Node {
    double pot = 0;
    double divisor = 1;
    std::vector<NodeId> sources;  // Children that must be asked for their next unit.
    std::vector<Entry> entries;   // A heap under tickets_of(), and a list under give_tickets().
    std::optional<JobsByShareNode::Walk> walk;
    NodeId branch;  // The ancestor, or the node itself, that sets the final tickets.
    std::int64_t units_ranked = 0;
    bool is_leaf = false;
  };

  // Prepares the subtree for this cycle. Returns false if it has no pending job.
  bool open(NodeId node, NodeId branch);
  // Gives the unit the node's tickets divided by one more than the node's slots that are running or already ranked.
  Entry rank(NodeId node, std::uint32_t unit);
  void rank_all(NodeId node);
  std::optional<Entry> rank_next(NodeId node);
  // Removes and returns the best of the units that the node's children yield.
  std::optional<Entry> pop(Node& node);

  const State& state_;
  const Config& config_;
  const ShareTree& tree_;
  const JobsByShareNode& jobs_by_node_;
  const Entitlements& entitlements_;
  bool carry_counts_;
  IdVector<NodeId, Node> nodes_;
  std::vector<NodeId> branches_;
  std::vector<NodeId> leaves_;
  std::vector<Unit> drawn_;         // The units that tickets_of() has drawn from the leaves.
  std::map<JobId, double> ranked_;  // The tickets of those that have reached their branch.
  std::span<Unit> units_;
  std::int64_t most_tasks_ = 0;
};

}  // namespace joulesim::sge
