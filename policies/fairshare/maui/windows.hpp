// Usage in Maui's windows of equal length, the newest first.
#pragma once

#include <vector>

#include "policies/fairshare/maui/settings.hpp"
#include "policies/fairshare/metered.hpp"

namespace joulesim::maui {

// Like UsageAccount, it is only brought up to date when it is needed.
class WindowAccount {
 public:
  explicit WindowAccount(const WindowSettings& settings) : settings_(&settings), windows_(settings.depth) {}

  // It begins at `now` with these percentages of the settings' past usage, or with all of it.
  WindowAccount(const WindowSettings& settings, Time now, const std::vector<double>* percentages);
  // With the past usage of one user, group and so on.
  WindowAccount(const WindowSettings& settings, Time now, const CredentialSettings& kind, std::string_view name);

  const std::vector<double>& at(Time now);
  // A job that adds so much each second begins (`sign` 1) or ceases (-1) to.
  void change(double growth, int sign, Time now);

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
  // What a run adds each second.
  [[nodiscard]] double growth(const Draw& draw) const;
  [[nodiscard]] double weighted(const std::vector<double>& windows) const;
  // Windows in which `whole` is 0 are left out.
  [[nodiscard]] double percent(const std::vector<double>& part, const std::vector<double>& whole) const;

 private:
  const WindowSettings& settings_;
  std::vector<double> weights_;
  double cores_for_a_byte_ = 0;
};

}  // namespace joulesim::maui
