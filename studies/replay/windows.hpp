// Usage in Maui's fairshare windows at an instant of any run, as `mdiag -f` shows it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policies/fairshare/maui/settings.hpp"
#include "studies/replay/replay.hpp"

namespace joulesim {

struct WindowReport {
  struct Row {
    std::string name;
    double percent = 0;
    std::optional<maui::Target> target;
    std::vector<double> windows;  // Percentages, the newest first. NaN where it used nothing.
    std::vector<Row> users;       // Each as a percentage of this row.

    // By more than five points, or beyond a floor, ceiling or cap.
    bool off_target = false;
  };

  Time time;
  maui::WindowSettings settings;
  std::vector<double> weights;
  std::vector<double> totals;                 // In processor hours, or kWh.
  maui::ByCredential<std::vector<Row>> rows;  // By name: those with a job so far, or a target of their own.
  Notes notes;
};

// `overrides` has parameters of the `maui` policy. They change the view, and not the run.
WindowReport windows_in_replay(const ReplayRequest& request, const Setting& overrides);

}  // namespace joulesim
