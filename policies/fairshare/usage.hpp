// Fairshare usage that accrues while jobs run and decays exponentially. An account is updated only when it changes.
#pragma once

#include <cmath>
#include <limits>

#include "base/units.hpp"

namespace joulesim {

struct Decay {
  double rate = 0;  // The decay constant, per second. 0 means no decay.

  // The decay that leaves `factor` of the usage after `period`. With 0, nothing is left once any time has passed.
  static Decay leaving(double factor, Duration period) {
    return {factor > 0 ? -std::log(factor) / to_seconds(period) : std::numeric_limits<double>::infinity()};
  }
};

// All calls on one account must pass the same decay, and `now` must never decrease.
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

  // Adds what a job accrued at `growth` per second between two past times.
  void add_past(double growth, Time from, Time to, Time now, Decay decay) {
    if (from >= to) return;
    UsageAccount own;
    own.change(growth, 1, from, decay);
    own.change(growth, -1, to, decay);
    add(own.at(now, decay), now, decay);
  }

  // A job starts (`sign` 1) or stops (-1) accruing `growth` of usage per second.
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
