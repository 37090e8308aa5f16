#include "studies/calibrate/fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "text/error.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

// The normal equations of y = a + b x, with each error taken relative to y. A run can be taken out again.
struct Sums {
  double ww = 0;
  double wx = 0;
  double xx = 0;
  double wy = 0;
  double xy = 0;

  void add(double x, double y, double times) {
    ww += times / (y * y);
    wx += times * x / (y * y);
    xx += times * x * x / (y * y);
    wy += times / y;
    xy += times * x / y;
  }

  [[nodiscard]] double slope() const { return (ww * xy - wx * wy) / (ww * xx - wx * wx); }
  [[nodiscard]] double slope_given(double a) const { return (xy - a * wx) / xx; }
  [[nodiscard]] double intercept() const { return (wy - slope() * wx) / ww; }
  // Returns the sum of squared errors, up to an additive constant.
  [[nodiscard]] double squared_error(double a, double b) const {
    return a * a * ww + 2 * a * b * wx + b * b * xx - 2 * (a * wy + b * xy);
  }
};

// base + slope x (f / f0)^exponent for each application, with base and exponent in common.
struct PowerCurves {
  double exponent = 0;
  double base = 0;
  std::vector<double> slopes;
  double error = std::numeric_limits<double>::infinity();

  [[nodiscard]] Watts at(std::size_t application, double clock) const {
    return Watts{base + slopes[application] * std::pow(clock, exponent)};
  }
};

class Fitter {
 public:
  Fitter(const Measurements& measured, const FitOptions& options) : measured_(measured), idle_(options.idle) {
    for (const Measurement& run : measured.runs) frequencies_.insert(run.frequency);
    reference_ = options.default_frequency.value_or(*frequencies_.rbegin());
    frequencies_.insert(reference_);
    time_.resize(measured.applications.size());
    power_.assign(exponents, time_);
    for (const Measurement& run : measured.runs) count(run, 1);
  }

  void count(const Measurement& run, double times) {
    time_[run.application].add(reference_ / run.frequency, run.seconds, times);
    for (std::size_t i = 0; i < exponents; ++i) {
      power_[i][run.application].add(std::pow(run.frequency / reference_, exponent(i)), run.power.value, times);
    }
  }

  [[nodiscard]] Calibration model() const {
    const PowerCurves curves = best_curves();
    const auto hottest = static_cast<std::size_t>(std::ranges::max_element(curves.slopes) - curves.slopes.begin());
    Calibration fit{.exponent = curves.exponent};
    fit.host.cores = measured_.cores.value_or(1);
    fit.host.idle = idle_.value_or(Watts{curves.base});
    fit.host.default_frequency = reference_;
    for (const Frequency f : frequencies_)
      fit.host.pstates.push_back({f, std::max(fit.host.idle, curves.at(hottest, f / reference_))});
    for (std::size_t i = 0; i < time_.size(); ++i) {
      const double beta = time_[i].slope() / (time_[i].slope() + time_[i].intercept());
      fit.applications.push_back({.name = measured_.applications[i],
                                  .beta = std::clamp(beta, 0.0, 2.0),
                                  .activity = activity(curves, i, fit.host)});
    }
    return fit;
  }

  // The application's run time at the default frequency, given its beta.
  [[nodiscard]] double default_seconds(std::size_t application, double beta) const {
    const Sums& s = time_[application];
    const double rest = 1 - beta;
    return (beta * s.xy + rest * s.wy) / (beta * beta * s.xx + 2 * beta * rest * s.wx + rest * rest * s.ww);
  }

 private:
  static constexpr std::size_t exponents = 81;
  static double exponent(std::size_t i) { return 1 + static_cast<double>(i) / 20; }

  [[nodiscard]] PowerCurves best_curves() const {
    PowerCurves best;
    for (std::size_t i = 0; i < exponents; ++i) {
      double above = 0;
      double below = 0;
      for (const Sums& s : power_[i]) {  // Each application's slope is eliminated, which leaves an equation in `base`.
        above += s.wy - s.wx * s.xy / s.xx;
        below += s.ww - s.wx * s.wx / s.xx;
      }
      PowerCurves curves{.exponent = exponent(i), .base = std::max(0.0, above / below), .error = 0};
      for (const Sums& s : power_[i]) {
        curves.slopes.push_back(s.slope_given(curves.base));
        curves.error += s.squared_error(curves.base, curves.slopes.back());
      }
      if (i == 0 || curves.error < best.error - 1e-12) best = std::move(curves);
    }
    return best;
  }

  [[nodiscard]] double activity(const PowerCurves& curves, std::size_t application, const Pool& host) const {
    double above = 0;
    double below = 0;
    for (const PState& pstate : host.pstates) {
      const Watts own = curves.at(application, pstate.frequency / reference_);
      const double full = (pstate.busy - host.idle) / own;
      above += full * ((own - host.idle) / own);
      below += full * full;
    }
    return below > 0 ? std::clamp(above / below, 0.0, 1.0) : 1;
  }

  const Measurements& measured_;
  std::optional<Watts> idle_;
  std::set<Frequency> frequencies_;
  Frequency reference_;
  std::vector<Sums> time_;                // By application.
  std::vector<std::vector<Sums>> power_;  // By exponent and application.
};

void check_enough(const Measurements& measured, const FitOptions& options, const std::string& file) {
  for (std::size_t i = 0; i < measured.applications.size(); ++i) {
    std::set<Frequency> frequencies;
    for (const Measurement& run : measured.runs) {
      if (run.application == i) frequencies.insert(run.frequency);
    }
    if (frequencies.size() >= 3) continue;
    throw InputError(file,
                     fmt::format("has runs{} at only {} of the 3 frequencies that a fit and its test need",
                                 measured.applications[i].empty() ? "" : " of " + quote(measured.applications[i]),
                                 frequencies.size()),
                     "Measure more, or give the runs as they are in an application's `measured`.");
  }
  const auto [lowest, highest] = std::ranges::minmax(measured.runs, {}, &Measurement::frequency);
  if (const auto& chosen = options.default_frequency;
      chosen && (*chosen < lowest.frequency || *chosen > highest.frequency)) {
    throw InputError("--default-ghz", "is outside what was measured",
                     fmt::format("Give one from {} to {}.", to_ghz(lowest.frequency), to_ghz(highest.frequency)));
  }
  const Watts least = std::ranges::min(measured.runs, {}, &Measurement::power).power;
  if (options.idle > least)
    throw InputError("--idle-watts", "is above a busy run's " + format_power(least), "Give the watts of an idle host.");
}

}  // namespace

Calibration calibrate(const Measurements& measured, const FitOptions& options, const std::string& file) {
  check_enough(measured, options, file);
  Fitter fitter(measured, options);
  Calibration result = fitter.model();
  const auto note = [&](ErrorSummary& summary, double ratio) {
    summary.mean += std::abs(ratio - 1) / static_cast<double>(measured.runs.size());
    summary.worst = std::max(summary.worst, std::abs(ratio - 1));
  };
  // The errors are those of the simulator's own formulas, with the values that would have been printed.
  for (const Measurement& run : measured.runs) {
    fitter.count(run, -1);
    const Calibration without = fitter.model();
    const Application& application = without.applications[run.application];
    const Pool& host = without.host;
    const double time = fitter.default_seconds(run.application, application.beta) *
                        application.runtime_factor(host, run.frequency) / run.seconds;
    const double power =
        (host.idle + application.full_load(host, *host.pstate_at(run.frequency), application.activity)) / run.power;
    note(result.time, time);
    note(result.power, power);
    note(result.energy, time * power);
    fitter.count(run, 1);
  }
  return result;
}

}  // namespace joulesim
