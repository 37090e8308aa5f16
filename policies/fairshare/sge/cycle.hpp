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

    [[nodiscard]] double urgency() const { return rrcontr + wtcontr + dlcontr; }
  };

  Cycle(const State& state, const Config& config, Accounts& accounts, const JobsByShareNode& jobs_by_node);

  // True if, among the jobs of one leaf with equal urgency_class(), an older job never has a lower priority. That is
  // so unless there are functional or override tickets, job shares, or arrays whose tasks differ.
  [[nodiscard]] bool keeps_seniority() const { return keeps_seniority_; }
  [[nodiscard]] std::uint32_t urgency_class(JobId job) const { return urgency_classes_[state_.jobs[job].request]; }
  // Call it when a job begins (`sign` 1) or ceases (-1) to be queued, and likewise to run.
  void count(JobId job, int sign);

  // Begins a cycle in which score() and bound() compute what is asked for. Only if keeps_seniority().
  void begin();
  // A value that orders pending jobs as their priority does, or nothing if that is not known yet. See
  // Ranking::tickets_of().
  std::optional<double> score(JobId job, bool ranks_more);
  // A value that score() does not exceed.
  double bound(JobId job, NodeId leaf, std::uint32_t urgency_class);

  // Begins a cycle by giving tickets to every unit. The functions below are for such a cycle.
  void begin_in_full();
  // Returns the next unit in order of queue priority and priority, or null. It may skip units that are not `wanted`.
  const Unit* next_pending(const std::function<bool(JobId)>& wanted);
  [[nodiscard]] std::span<const Unit> running() const { return running_; }
  [[nodiscard]] Priority priority(const Unit& unit) const { return priority(unit.job, unit.tickets()); }
  [[nodiscard]] const Entitlements& entitlements() const { return entitlements_; }

 private:
  struct Range {
    double least = 0;
    double most = 0;

    void include(double value) { *this = {std::min(least, value), std::max(most, value)}; }
    [[nodiscard]] double normalised(double value) const {
      return most - least < 1e-5 ? 0.5 : (value - least) / (most - least);
    }
  };

  [[nodiscard]] Priority urgency(JobId job) const;
  [[nodiscard]] Priority priority(JobId job, double tickets) const;
  [[nodiscard]] Priority with_tickets(Priority terms, double tickets) const;
  void update_entitlements();
  void list_units();
  void give_tickets();
  void share_among_running(const Entitlements& entitlements);
  void weigh_pending();

  const State& state_;
  const Config& config_;
  Accounts& accounts_;
  const JobsByShareNode& jobs_by_node_;
  Entitlements entitlements_;
  Entitlements of_running_;
  Ranking ranking_;
  bool has_override_tickets_;
  bool keeps_seniority_ = false;
  bool tickets_alone_decide_ = false;
  IdVector<RequestId, std::uint32_t> urgency_classes_;
  // The queued and running jobs, by urgency class and submit time. One job stands for each, with their number.
  std::map<std::uint32_t, std::map<Time, std::pair<JobId, std::int64_t>>> urgencies_;
  std::pair<Time, std::uint64_t> entitled_at_{never, 0};  // The time and revision of the jobs of `entitlements_`.
  std::vector<Unit> pending_;
  std::vector<std::pair<double, const Unit*>>
      left_;  // Pending units that next_pending() has yet to return, as a heap by priority.
  std::vector<Unit> running_;
  // For each urgency class, unless waiting time counts: the cycle in which it was valued, and its terms but the
  // tickets.
  std::vector<std::pair<std::uint64_t, Priority>> terms_of_classes_;
  std::uint64_t cycles_ = 0;
  Range tickets_;
  Range urgency_;
};

}  // namespace joulesim::sge
