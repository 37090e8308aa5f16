// Combines the answers of all of a simulation's rules. See rules.hpp for the meaning of each function.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "sim/rules/rules.hpp"

namespace joulesim {

class AllRules {
 public:
  explicit AllRules(const State& state) : state_(state) {}

  // These two return the first `reject`, or else the first `wait`, or else `go`. The priority policy is asked first.
  Verdict judge_job(JobId job, Priority& priority);
  Verdict judge_offer(Offer& offer);
  std::uint32_t group_of(JobId job);
  GroupLimits limits_of_group(JobId job);
  // Joins the answers of all rules to HostRule::bars or HostRule::discourages.
  HostFilter hosts_that(HostFilter (HostRule::*question)(JobId), JobId job);
  // The lowest of the rules' limits on each host. Empty if no rule sets one.
  HostLimit limits(JobId job, const Constraints& others);
  // The reason of the first rule that blocks the job by itself, or else of the first that restricts it, or else `go`.
  Verdict why_barred(JobId job);
  void complete(Need& need);

  std::vector<Gate*> gates;
  std::vector<HostRule*> host_rules;
  std::vector<Consumable*> consumables;

 private:
  [[nodiscard]] Verdict stricter(const Verdict& first, const Verdict& second) const;

  const State& state_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> joint_groups_;
};

}  // namespace joulesim
