// One scheduling cycle of Grid Engine, up to the order in which it tries the pending jobs.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "policies/fairshare/sge/ranking.hpp"

namespace joulesim::sge {

class Cycle {
 public:
  // A job's priority and its terms, under the names that qstat prints.
  struct Priority {
    double rrcontr = 0;
    double wtcontr = 0;
    double dlcontr = 0;
    double ntckts = 0;
    double nurg = 0;
    double npprior = 0;
    double prior = 0;
  };

  Cycle(const State& state, const Config& config, Accounts& accounts, const JobsByShareNode& jobs_by_node);

  // True if only share-tree tickets matter. Each leaf's units then go oldest first, and are ranked only on demand.
  [[nodiscard]] bool tree_alone_decides() const { return tree_alone_decides_; }

  // Begins a cycle. With `in_full`, running() and priority() are valid too, and not only the dispatch order.
  void begin(bool in_full = false);
  // The unit at `place` in dispatch order, or null past the end. Units once filtered out or refused may stay omitted.
  const Unit* pending(std::size_t place, const QueueFilter& filter = {}, const Refused& refused = {});

  [[nodiscard]] std::span<const Unit> running() const { return running_; }
  [[nodiscard]] Priority priority(const Unit& unit) const;
  [[nodiscard]] const Entitlements& entitlements() const { return entitlements_; }

 private:
  struct Range {
    double least = 0;
    double most = 0;

    [[nodiscard]] double normalised(double value) const {
      return most - least < 1e-5 ? 0.5 : (value - least) / (most - least);
    }
  };

  [[nodiscard]] Priority urgency(JobId job) const;
  void list_units();
  void give_tickets();
  void share_among_running(const Entitlements& entitlements);
  void weigh_pending();
  std::optional<Unit> best_left(const QueueFilter& filter);

  const State& state_;
  const Config& config_;
  Accounts& accounts_;
  const JobsByShareNode& jobs_by_node_;
  Entitlements entitlements_;
  Entitlements of_running_;
  Ranking ranking_;
  bool tree_alone_decides_;
  bool has_override_tickets_;
  bool in_full_ = false;
  std::pair<Time, std::uint64_t> entitled_at_{never, 0};  // The time and job edition of `entitlements_`.
  std::vector<Unit> dispatched_;                          // The dispatch order, as far as it was requested.
  std::vector<Unit> pending_;
  std::vector<std::pair<double, const Unit*>> left_;  // Pending units not yet in `dispatched_`, as a heap by priority.
  std::vector<Unit> running_;
  Range tickets_;
  Range urgency_;
};

}  // namespace joulesim::sge
