// The two automatic policies of LSF's energy-aware scheduling, as lsb.threshold configures them.
#pragma once

#include <utility>
#include <vector>

#include "policies/frequency/by_tag.hpp"

namespace joulesim {

// The cheapest frequency, at or below the default, that is at most `threshold` percent slower.
Frequency minimize_energy(const Curve& curve, double threshold);

class MinimizeEnergy final : public ByTag {
 public:
  explicit MinimizeEnergy(const Setup& setup);
  static Parameter threshold_parameter();

 private:
  [[nodiscard]] Frequency choose_by(const Curve& curve, PoolId pool) const override;

  double threshold_;
};

class MinimizeTime final : public ByTag {
 public:
  // With `wanted` false, no job will ask for it, so it does not matter if it has nothing to go by.
  explicit MinimizeTime(const Setup& setup, bool wanted = true);
  static Parameter thresholds_parameter();

 private:
  struct Threshold {
    Frequency frequency;
    double runtime_var = 0;  // Percent.
  };

  [[nodiscard]] Frequency choose_by(const Curve& curve, PoolId pool) const override;
  [[nodiscard]] double threshold_at(Frequency frequency, PoolId pool) const;

  IdVector<PoolId, std::vector<Threshold>> thresholds_;  // Each from (default, 0) upwards.
};

// The scenario reads the file, and gives its values to the parameters that it has not set itself.
Parameter lsb_threshold_parameter();

}  // namespace joulesim
