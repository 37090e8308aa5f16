// Evaluates the rules of a check against a run and its baseline.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "results/check/rule.hpp"
#include "results/compare/comparison.hpp"

namespace joulesim {

struct RuleResult {
  enum class Status : std::uint8_t { passed, inconclusive, broken };

  Rule rule;
  Status status = Status::passed;
  // These three are means over the replicas, and NaN where they do not apply.
  double value = 0;
  double baseline = 0;
  double limit = 0;
  Estimate excess;      // `value` minus `limit`, with its confidence interval.
  std::string figures;  // The numbers above as text, for the user.
};

std::string_view to_text(RuleResult::Status status);

struct CheckOutcome {
  std::string scenario;
  std::string baseline;  // The baseline's path, or empty if there is no baseline.
  Method method;
  std::vector<RuleResult> rule_results;
  std::vector<std::string> warnings;
  std::vector<std::string> caveats;  // The caveats of the checked run: see find_caveats().

  [[nodiscard]] std::int64_t count(RuleResult::Status status) const;
  [[nodiscard]] bool passed() const { return count(RuleResult::Status::broken) == 0; }
  // "Failed: 1 of 3 rules broken."
  [[nodiscard]] std::string conclusion() const;
};

// Evaluates one rule. `baseline` may be null if the rule needs none. Throws InputError if the rule names a metric, user
// or queue that the runs lack.
RuleResult judge(const Rule& rule, const Samples& run, const Samples* baseline);
// Adds a result for each metric of lost work in which the run exceeds the baseline, unless `outcome` already has a rule
// on that metric.
void forbid_more_losses(const Samples& run, const Samples& baseline, CheckOutcome& outcome);

// Adds the result of each rule to `outcome`, and of each implied rule (no less work than the baseline) that fails.
void apply_rules(std::span<const Rule> rules, const Samples& run, const Samples* baseline, CheckOutcome& outcome);

}  // namespace joulesim
