// `joulesim init`: builds a scenario from a site's traces, host listings and scheduler configuration.
#pragma once

#include <string>
#include <vector>

namespace joulesim {

struct InitRequest {
  std::vector<std::string> traces;
  std::vector<std::string> listings;
  std::vector<std::string> configurations;
  std::vector<std::string> overrides;  // Each "KEY=VALUE".
};

struct InitOutcome {
  std::string scenario;  // Commented TOML. A simulation has been set up from it without an error.
  std::vector<std::string> input_paths;
  std::vector<std::string> warnings;
};

// Validates the scenario by setting up simulations of it in this process, one after another.
InitOutcome make_scenario(const InitRequest& request);

}  // namespace joulesim
