// The files that a scenario names beside its traces.
#pragma once

#include <string>
#include <vector>

#include "models/records.hpp"
#include "models/text/setting.hpp"

namespace joulesim {

// Replaces the path under `key`, which is relative to `folder`, by the absolute one, and returns that.
// What was typed in a shell is relative to the shell, unless it exists only beside the scenario.
std::string resolve_path(Setting& table, std::string_view key, const std::string& folder);

// Reads `frequency.lsb_threshold`, if there is one, into the parameters that the policy has and the table has not set.
void expand_lsb_threshold(Setting& scenario, const std::string& folder, std::vector<InputRecord>& inputs);

}  // namespace joulesim
