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

  [[nodiscard]] std::int64_t count(Ruling::Status status) const;
  [[nodiscard]] bool passed() const { return count(Ruling::Status::broken) == 0; }
  // "Failed: 1 of 3 rules is broken."
  [[nodiscard]] std::string conclusion() const;
};

// Adds the rulings, also of the rules that no run may do less work. `baseline` may be null if no rule needs it.
// Throws InputError for a metric, user or queue that the runs lack.
void apply_rules(std::span<const Rule> rules, const Samples& run, const Samples* baseline, CheckOutcome& outcome);

}  // namespace joulesim
