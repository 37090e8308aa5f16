// `--plugin`, which every command has that can meet a policy.
#pragma once

#include <algorithm>

#include "cli/command.hpp"

namespace joulesim::cli {

// Like the policies that they add, they belong to the process.
inline std::vector<std::string>& given_plugins() {
  static std::vector<std::string> paths;
  return paths;
}

inline Usage with_plugin_option(Usage usage) {
  if (usage.name == "policies" || std::ranges::count(usage.arguments, "--set", &Argument::names) > 0) {
    usage.arguments.push_back(
        {"--plugin", &given_plugins(), "Run this .so or .py file, to add its policies; may be repeated", "FILE"});
  }
  return usage;
}

}  // namespace joulesim::cli
