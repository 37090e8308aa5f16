// Rules applied to a run and its baseline.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "results/check/rule.hpp"
#include "results/compare/comparison.hpp"

namespace joulesim {

struct Ruling {
  enum class Status : std::uint8_t { passed, inconclusive, broken };

  Rule rule;
  Status status = Status::passed;
  // Means over the replicas, and NaN where there is none.
  double value = 0;
  double baseline = 0;
  double limit = 0;
  Estimate excess;      // Of the value over the limit.
  std::string figures;  // All that in words.
};

std::string_view to_text(Ruling::Status status);

struct CheckOutcome {
  std::string scenario;
  std::string baseline;  // Empty for none.
  Method method;
  std::vector<Ruling> rulings;
  std::vector<std::string> warnings;
  std::vector<std::string> caveats;  // Of the run.

  [[nodiscard]] std::int64_t count(Ruling::Status status) const;
  [[nodiscard]] bool passed() const { return count(Ruling::Status::broken) == 0; }
  // "Failed: 1 of 3 rules broken."
  [[nodiscard]] std::string conclusion() const;
};

// `baseline` may be null if the rule needs none. Throws InputError for a metric, user or queue that the runs lack.
Ruling judge(const Rule& rule, const Samples& run, const Samples* baseline);
// Adds a ruling for each way in which the run loses more work than the baseline, unless a rule there allows it.
void forbid_more_losses(const Samples& run, const Samples& baseline, CheckOutcome& outcome);

// Adds the rulings, also of the rules that no run may do less work.
void apply_rules(std::span<const Rule> rules, const Samples& run, const Samples* baseline, CheckOutcome& outcome);

}  // namespace joulesim
