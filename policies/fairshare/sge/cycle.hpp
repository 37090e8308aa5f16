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
  // Under qstat's names.
  struct Priority {
    double rrcontr = 0;
    double wtcontr = 0;
    double dlcontr = 0;
    double ntckts = 0;
    double nurg = 0;
    double npprior = 0;
    double prior = 0;
  };

  Cycle(const State& state, const Config& config, Accounts& accounts, const Roster& roster);

  // Units are then in their order of seniority within each leaf, and are only ranked as far as they are asked for.
  [[nodiscard]] bool tree_alone_decides() const { return tree_alone_decides_; }

  // With `in_full`, all that follows is there, and not only the order.
  void begin(bool in_full = false);
  // In the order of dispatch. Null beyond the last. Those once excluded or refused may be missing from then on.
  const Unit* pending(std::size_t place, const Sieve& sieve = {}, const Refused& refused = {});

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
  std::optional<Unit> best_left(const Sieve& sieve);

  const State& state_;
  const Config& config_;
  Accounts& accounts_;
  const Roster& roster_;
  Entitlements entitlements_;
  Entitlements of_running_;
  Ranking ranking_;
  bool tree_alone_decides_;
  bool has_override_tickets_;
  bool in_full_ = false;
  std::pair<Time, std::uint64_t> entitled_at_{never, 0};  // With the roster's edition.
  std::vector<Unit> dispatched_;                          // The order as far as it was asked for.
  std::vector<Unit> pending_;
  std::vector<std::pair<double, const Unit*>> left_;  // The rest of them by priority, as a heap.
  std::vector<Unit> running_;
  Range tickets_;
  Range urgency_;
};

}  // namespace joulesim::sge
