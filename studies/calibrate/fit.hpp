// Fits joulesim's speed and power model to measured runs, by least squares on relative error.
#pragma once

#include <optional>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/energy/application.hpp"
#include "studies/calibrate/measurements.hpp"

namespace joulesim {

struct FitOptions {
  std::optional<Frequency> default_frequency;  // Default: the highest measured frequency.
  std::optional<Watts> idle;                   // Default: the fitted power curves, extrapolated to 0 GHz.
};

// Absolute relative errors.
struct ErrorSummary {
  double mean = 0;
  double worst = 0;
};

struct Calibration {
  Pool host;
  std::vector<Application> applications;
  double exponent = 0;  // Dynamic power is proportional to the frequency raised to this exponent.
  // Leave-one-out errors: each measured run is compared with a fit that was made without it.
  ErrorSummary time;
  ErrorSummary power;
  ErrorSummary energy;
};

// Throws InputError when the runs are too few.
Calibration calibrate(const Measurements& measured, const FitOptions& options, const std::string& file);

}  // namespace joulesim
