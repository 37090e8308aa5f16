// Usage that grows while jobs run and fades with time. An account is only brought up to date when its growth changes.
#pragma once

#include <cmath>
#include <limits>

#include "models/units.hpp"

namespace joulesim {

struct Decay {
  double rate = 0;  // For a second. 0 never forgets.

  // `factor` of the usage is left after `period`. With 0, nothing is left once any time has passed.
  static Decay leaving(double factor, Duration period) {
    return {factor > 0 ? -std::log(factor) / to_seconds(period) : std::numeric_limits<double>::infinity()};
  }
};

// Each account must always be given the same decay, and times that never go back.
class UsageAccount {
 public:
  [[nodiscard]] double at(Time now, Decay decay) const {
    if (now == since_ || (amount_ == 0 && jobs_ == 0)) return amount_;
    const double seconds = to_seconds(now - since_);
    if (decay.rate == 0) return amount_ + growth_ * seconds;
    const double kept = amount_ * std::exp(-decay.rate * seconds);
    return jobs_ == 0 ? kept : kept - growth_ * std::expm1(-decay.rate * seconds) / decay.rate;
  }

  void add(double amount, Time now, Decay decay) {
    amount_ = at(now, decay) + amount;
    since_ = now;
  }

  // A job that adds so much each second begins (`sign` 1) or ceases (-1) to.
  void change(double growth, int sign, Time now, Decay decay) {
    add(0, now, decay);
    jobs_ += sign;
    growth_ = jobs_ == 0 ? 0 : growth_ + growth * sign;
  }

 private:
  double amount_ = 0;
  double growth_ = 0;
  Time since_;
  int jobs_ = 0;
};

}  // namespace joulesim
