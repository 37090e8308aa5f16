// A parallel job runs at the pace of its slowest host, so it is kept to hosts of nearly one speed.
#pragma once

namespace joulesim {

// The pools whose speeds lie in this range. Bands may overlap.
struct SpeedBand {
  static constexpr double widest_ratio = 1.1 + 1e-9;

  double slowest = 1;
  double fastest = 1;

  [[nodiscard]] bool holds(double speed) const { return slowest <= speed && speed <= fastest; }
};

}  // namespace joulesim
