// The gate: a scenario's rules, applied to a run of it and to its baseline.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/check/ruling.hpp"
#include "studies/compare/sides.hpp"

namespace joulesim {

class Check {
 public:
  // `plan` is the scenario's own, with whatever the command line changed. `traces` are for a results file.
  // It checks all that it can without a run.
  Check(std::string name, Scenario scenario, CheckPlan plan, std::vector<std::string> traces);

  [[nodiscard]] std::vector<std::string> input_paths() const;
  CheckOutcome run(const Effort& effort);

 private:
  void add_baseline(const std::string& path);

  std::string name_;
  CheckPlan plan_;
  Sides sides_;
  std::optional<Samples> from_text_;
};

// Writes the baseline: as results if it is a results file or named like one, and otherwise as text.
void update_baseline(const std::string& name, Scenario scenario, const CheckPlan& plan, bool force,
                     const Effort& effort);

}  // namespace joulesim
