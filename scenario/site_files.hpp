// Finds and reads the files other than traces that a scenario names.
#pragma once

#include <string>
#include <vector>

#include "models/records.hpp"
#include "text/setting.hpp"

namespace joulesim {

// Makes the path under `key` absolute, in place, and returns it. A path in a scenario is relative to `folder`. A path
// from the command line is relative to the working directory, unless the file exists only in `folder`.
std::string resolve_path(Setting& table, std::string_view key, const std::string& folder);

// Reads the file `frequency.lsb_threshold`, if given, into the policy's parameters that [frequency] leaves unset.
void expand_lsb_threshold(Setting& scenario, const std::string& folder, std::vector<InputRecord>& inputs);

}  // namespace joulesim
