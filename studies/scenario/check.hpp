// The [check] table of a scenario, and the options that it shares with `compare`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/check/rule.hpp"
#include "results/compare/comparison.hpp"

namespace joulesim {

struct CheckPlan {
  std::optional<std::string> baseline;
  std::vector<Rule> rules;
  Method method;
};

// Paths are relative to `folder`.
CheckPlan read_check_plan(const Setting& scenario, const std::string& folder);

// Changes what `table` gives: "replicas", "shake", "seed", "warmup" and "drain", each after `prefix`.
void read_method(const Setting& table, const std::string& prefix, Method& method);

}  // namespace joulesim
