// One rule of a check: "energy_j <= +1%", "wait_p95_s <= 4h for user ada" or "identical".
#pragma once

#include <cstdint>
#include <string>

#include "models/text/setting.hpp"
#include "results/compare/sample.hpp"

namespace joulesim {

struct Rule {
  enum class Test : std::uint8_t { at_most, at_least, equal, unequal, below, above, identical };

  std::string text;
  std::string where;  // For messages.
  Test test = Test::identical;
  std::string metric;
  double limit = 0;  // In the metric's unit, or if `relative` a share of the baseline that is added to it.
  bool relative = false;
  Group group;
  bool implied = false;  // Nobody wrote it.

  [[nodiscard]] bool needs_baseline() const { return relative || test == Test::identical; }
};

// Throws InputError.
Rule parse_rule(const Setting& text);

}  // namespace joulesim
