// Sweeps and plans, as text and as JSON.
#pragma once

#include <cstdint>
#include <string>

#include "studies/plan/plan.hpp"

namespace joulesim::cli {

// `reused` counts the runs that were done before this command.
void print_sweep(const Sweep& sweep, std::int64_t reused, const std::string& path);
void print_sweep_as_json(const Sweep& sweep, std::int64_t reused, const std::string& path);

void print_plan(const CapacityPlan& plan);
void print_plan_as_json(const CapacityPlan& plan);

}  // namespace joulesim::cli
