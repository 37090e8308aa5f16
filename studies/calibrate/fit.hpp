// Fits joulesim's speed and power model to measured runs, by least squares on relative error.
#pragma once

#include <optional>
#include <vector>

#include "models/cluster/cluster.hpp"
#include "models/energy/application.hpp"
#include "studies/calibrate/measurements.hpp"

namespace joulesim {

struct FitOptions {
  std::optional<Frequency> default_frequency;  // None: the highest measured.
  std::optional<Watts> idle;                   // None: the power that the curves lead to at 0 GHz.
};

// Absolute relative errors.
struct ErrorSummary {
  double mean = 0;
  double worst = 0;
};

struct Calibration {
  Pool host;
  std::vector<Application> applications;
  double exponent = 0;  // Of the clock, in dynamic power.
  // Each run against a fit made without it.
  ErrorSummary time;
  ErrorSummary power;
  ErrorSummary energy;
};

// Throws InputError when the runs are too few.
Calibration calibrate(const Measurements& measured, const FitOptions& options, const std::string& file);

}  // namespace joulesim
