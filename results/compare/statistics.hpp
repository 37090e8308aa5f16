// Means and confidence intervals over replicas.
#pragma once

#include <span>

namespace joulesim {

// A mean, and its 95% confidence interval. The ends are NaN for a single value.
struct Estimate {
  double mean = 0;
  double low = 0;
  double high = 0;
};

// Returns the half-width of the 95% confidence interval for that standard error, by Student's t.
double margin_of(double error, double degrees_of_freedom);

double mean_of(std::span<const double> values);
// Uses Student's t. Two different workloads may differ as much as two replicas do, and more replicas do not average
// that out. So if `workloads_differ`, the result is the prediction interval of one more replica, not that of the mean.
Estimate estimate_mean(std::span<const double> values, bool workloads_differ);

// Returns `b` - `a`, or 0 if they differ only by rounding or are both NaN.
double difference(double a, double b);

}  // namespace joulesim
