// One rule of a check: "energy_j <= +1%", "wait_p95_s <= 4h for user ada" or "identical".
#pragma once

#include <cstdint>
#include <string>

#include "results/compare/sample.hpp"
#include "text/setting.hpp"

namespace joulesim {

struct Rule {
  enum class Test : std::uint8_t { at_most, at_least, equal, unequal, below, above, identical };

  std::string text;
  std::string where;  // Where the rule was written, for error messages.
  Test test = Test::identical;
  std::string metric;
  double limit = 0;  // In the metric's unit. If `relative`, the allowed change from the baseline: 0.01 for +1%.
  bool relative = false;
  Group group;
  bool implied = false;  // True for a rule that joulesim adds itself, to forbid doing less work than the baseline.

  [[nodiscard]] bool needs_baseline() const { return relative || test == Test::identical; }
};

// Throws InputError.
Rule parse_rule(const Setting& text);

}  // namespace joulesim
