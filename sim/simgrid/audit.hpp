// A second opinion on the ledger: the schedule is executed on SimGrid hosts and measured by its host_energy plugin.
#pragma once

#include <optional>
#include <string>

#include "models/records.hpp"
#include "sim/simulation.hpp"

namespace joulesim {

inline constexpr double audit_tolerance = 1e-9;

struct Audit {
  Joules ledger;
  std::optional<Joules> simgrid;  // None when the run is beyond the plugin's model,
  std::string obstacle;           // for this reason.

  [[nodiscard]] std::optional<double> relative_difference() const;
  [[nodiscard]] bool failed() const { return relative_difference().value_or(0) > audit_tolerance; }
};

// It needs SimGrid's engine, so the simulation that made the records must be destroyed first.
Audit audit(const SimulationInput& input, const Records& records);

}  // namespace joulesim
