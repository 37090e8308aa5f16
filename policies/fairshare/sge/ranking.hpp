// The share-tree tickets of pending units, which are ranked from the leaves up.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "policies/fairshare/sge/entitlements.hpp"
#include "policies/fairshare/sge/roster.hpp"

namespace joulesim::sge {

// Each node hands its units to its parent by falling key, so the best few cost no more however many wait behind them.
class Ranking {
 public:
  Ranking(const State& state, const Config& config, const ShareTree& tree, const Roster& roster,
          const Entitlements& entitlements);

  // Takes what it needs of the roster's counts and the entitlements, which may change afterwards.
  void begin();
  // Units by falling tickets. Only if no unit has a carry or a job share.
  // It may leave out those that the sieve excludes, or that are refused.
  std::optional<Unit> next(const Sieve& sieve, const Refused& refused);
  // In place of next(), for any units. They must be all the pending ones.
  void give_tickets(std::span<Unit> units);

  // The tasks of an array that are units in this cycle.
  [[nodiscard]] std::int64_t most_tasks() const { return most_tasks_; }
  // Those with pending units.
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
    std::vector<NodeId> sources;  // Children that have not yet been asked.
    std::vector<Entry> entries;   // A heap under next(), and a list under give_tickets().
    Roster::Walk walk;
    bool is_leaf = false;
  };

  // False if nothing is pending there.
  bool open(NodeId node);
  // Gives the unit the tickets of the node's next place.
  Entry rank(NodeId node, std::uint32_t unit);
  void rank_all(NodeId node);
  std::optional<Entry> rank_next(NodeId node);
  // The best of what the node's sources hand up.
  std::optional<Entry> pop(Node& node);

  const State& state_;
  const Config& config_;
  const ShareTree& tree_;
  const Roster& roster_;
  const Entitlements& entitlements_;
  bool carry_counts_;
  IdVector<NodeId, Node> nodes_;
  Node top_;
  std::vector<NodeId> leaves_;
  std::vector<Unit> drawn_;  // By next().
  std::span<Unit> units_;
  std::int64_t most_tasks_ = 0;
};

}  // namespace joulesim::sge
