// `joulesim check`, the regression test for CI: runs a scenario, and evaluates its rules against a baseline.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/check/rule_result.hpp"
#include "studies/compare/sides.hpp"

namespace joulesim {

class Check {
 public:
  // `config` is the scenario's [check] table with the command line's changes. `traces` locate the moved inputs of a
  // baseline that is a results file. The constructor validates everything that it can without simulating.
  Check(std::string name, Scenario scenario, CheckConfig config, std::vector<std::string> traces);

  [[nodiscard]] std::vector<std::string> input_paths() const;
  CheckOutcome run(const ParallelOptions& parallel);

 private:
  void add_baseline(const std::string& path);

  std::string name_;
  CheckConfig config_;
  Sides sides_;
  std::optional<Samples> from_text_;
};

// Writes the baseline: as a results file if the path is one already or ends in ".h5", and otherwise as TOML.
void update_baseline(const std::string& name, Scenario scenario, const CheckConfig& config, bool force,
                     const ParallelOptions& parallel);

}  // namespace joulesim
