// A scenario from a site's own files.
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
  std::string scenario;  // Commented TOML, which has been seen to begin a run.
  std::vector<std::string> input_paths;
  std::vector<std::string> warnings;
};

// It makes simulations, one after another.
InitOutcome make_scenario(const InitRequest& request);

}  // namespace joulesim
