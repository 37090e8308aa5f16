// Formats a Draft as the lines of a commented TOML scenario.
#pragma once

#include <string>
#include <vector>

#include "workloads/site/draft.hpp"

namespace joulesim {

// Each value has a line of its own.
std::vector<std::string> lines_of(const Draft& draft);

std::vector<std::string> warnings_of(const Draft& draft);

}  // namespace joulesim
