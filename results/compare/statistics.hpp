// What repeated measurements say about a difference.
#pragma once

#include <span>

namespace joulesim {

// A mean, and its 95% confidence interval. The ends are NaN for a single value.
struct Estimate {
  double mean = 0;
  double low = 0;
  double high = 0;
};

// Half the width of the 95% interval for that standard error, by Student's t.
double margin_of(double error, double degrees_of_freedom);

double mean_of(std::span<const double> values);
// By Student's t. Two workloads may themselves be a shake apart, which no number of replicas averages out. So between
// unlike ones, the interval is that of one more replica, and not that of the mean.
Estimate estimate_mean(std::span<const double> values, bool unlike_workloads);

// `b` - `a`, but 0 where they differ only by rounding, or where neither has a figure.
double difference(double a, double b);

}  // namespace joulesim
