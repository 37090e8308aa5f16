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
    std::vector<double> windows;  // The percentage of each window's usage, the newest first. NaN for no usage.
    std::vector<Row> users;       // Each user's usage, as a percentage of this row's usage.

    // True if usage is over five percentage points from the target, or beyond a floor, ceiling or cap.
    bool off_target = false;
  };

  Time time;
  maui::WindowSettings settings;
  std::vector<double> weights;
  std::vector<double> totals;                 // In processor hours, or kWh.
  maui::ByCredential<std::vector<Row>> rows;  // Sorted by name: the credentials with a job so far or their own target.
  Notes notes;
};

// `overrides` holds parameters of the `maui` policy. They change only the report, and not the simulated run.
WindowReport windows_in_replay(const ReplayRequest& request, const Setting& overrides);

}  // namespace joulesim
