#include "results/compare/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>

namespace joulesim {

double margin_of(double error, double degrees_of_freedom) {
  // Boost would compute in long double, which differs between processors and aborts at start-up under Valgrind.
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return error * quantile(boost::math::students_t_distribution<double, InDouble>(degrees_of_freedom), 0.975);
}

// Sums the offsets from the first value, so that the mean of equal values is exactly that value.
double mean_of(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += value - values.front();
  return values.front() + sum / static_cast<double>(values.size());
}

Estimate estimate_mean(std::span<const double> values, bool workloads_differ) {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  const double mean = mean_of(values);
  if (values.size() < 2) return {mean, none, none};
  const auto count = static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double error = std::sqrt(squares / (count - 1) * (1 / count + (workloads_differ ? 1 : 0)));
  const double margin = margin_of(error, count - 1);
  return {mean, mean - margin, mean + margin};
}

double difference(double a, double b) {
  if (std::isnan(a) && std::isnan(b)) return 0;
  return std::abs(b - a) <= 1e-9 * std::max(std::abs(a), std::abs(b)) ? 0 : b - a;
}

}  // namespace joulesim
