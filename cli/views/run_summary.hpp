// The one screen that `run` prints.
#pragma once

#include <string>

#include "policies/registry.hpp"
#include "studies/run.hpp"

namespace joulesim::cli {

// "priority fifo, ..., frequency fixed (ghz 1.5)": parameters are shown where they were given.
std::string describe_policies(const PolicyChoices& policies);
std::string describe_audit(const Audit& audit);

void print_run_summary(const RunOutcome& outcome, const std::string& policies, const std::string& results_path);

}  // namespace joulesim::cli
