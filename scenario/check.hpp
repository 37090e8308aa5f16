// The [check] table of a scenario, and the options that it shares with `compare`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/check/rule.hpp"
#include "results/compare/comparison.hpp"

namespace joulesim {

struct CheckConfig {
  std::optional<std::string> baseline;
  std::vector<Rule> rules;
  Method method;
};

// Paths are relative to `folder`.
CheckConfig read_check_config(const Setting& scenario, const std::string& folder);

// Overrides `method` with whichever of "replicas", "shake", "seed", "warmup" and "drain" `table` has under `prefix`.
void read_method(const Setting& table, const std::string& prefix, Method& method);

}  // namespace joulesim
