// Formats a Draft as the lines of a commented TOML scenario.
#pragma once

#include <string>
#include <vector>

#include "workloads/site/draft.hpp"

namespace joulesim {

// Each value has a line of its own.
std::vector<std::string> lines_of(const Draft& draft);

std::vector<std::string> warnings_of(const Draft& draft);

// A path in a scenario is relative to that file. Returns the text of `key` as an absolute one, if it is a path in
// `folder`.
std::string absolute_if_path(std::string_view key, const std::string& text, const std::string& folder);

}  // namespace joulesim
