// Usage in Maui's windows of equal length, the newest first.
#pragma once

#include <vector>

#include "policies/fairshare/maui/settings.hpp"
#include "policies/fairshare/usage_meter.hpp"

namespace joulesim::maui {

// One credential's usage, or the total, in each window. Like UsageAccount, it is updated only when it is used.
class WindowAccount {
 public:
  explicit WindowAccount(const WindowSettings& settings) : settings_(&settings), windows_(settings.depth) {}

  // Starts at `now` with these percentages of WindowSettings::past, or with all of it if `percentages` is null.
  WindowAccount(const WindowSettings& settings, Time now, const std::vector<double>* percentages);
  // Starts with the configured past usage of the user, group or other credential called `name`.
  WindowAccount(const WindowSettings& settings, Time now, const CredentialSettings& kind, std::string_view name);

  const std::vector<double>& at(Time now);
  // A job starts (`sign` 1) or stops (-1) accruing `growth` of usage per second.
  void change(double growth, int sign, Time now);
  // Adds what a job accrued at `growth` per second between two past times.
  void add_past(double growth, Time from, Time to, Time now);

 private:
  const WindowSettings* settings_;
  std::vector<double> windows_;
  Time since_;
  Time window_end_;
  double growth_ = 0;
  int jobs_ = 0;
};

class WindowRules {
 public:
  WindowRules(const WindowSettings& settings, const Cluster& cluster);

  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }
  [[nodiscard]] Charge charge() const;
  // The usage that a running job accrues per second.
  [[nodiscard]] double growth(const UsageRate& draw) const;
  [[nodiscard]] double weighted(const std::vector<double>& windows) const;
  // `part` as a decay-weighted percentage of `whole`. Windows in which `whole` is 0 are left out.
  [[nodiscard]] double percent(const std::vector<double>& part, const std::vector<double>& whole) const;

 private:
  const WindowSettings& settings_;
  std::vector<double> weights_;
  double cores_for_a_byte_ = 0;
};

}  // namespace joulesim::maui
