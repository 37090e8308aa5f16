// The two automatic policies of LSF's energy-aware scheduling, as lsb.threshold configures them.
#pragma once

#include <vector>

#include "policies/frequency/by_tag.hpp"

namespace joulesim {

// The frequency with the least energy, at or below the default, that is at most `threshold` percent slower.
Frequency minimize_energy(const Curve& curve, double threshold);

class MinimizeEnergy final : public ByTag {
 public:
  explicit MinimizeEnergy(const Setup& setup) : ByTag(setup.state), threshold_(setup.number("threshold_runtime_var")) {}
  static Parameter threshold_parameter();

 private:
  [[nodiscard]] Frequency choose_by(const Curve& curve, PoolId /*pool*/) const override {
    return minimize_energy(curve, threshold_);
  }

  double threshold_;
};

class MinimizeTime final : public ByTag {
 public:
  // Pass `wanted` = false if no job will request this policy, to suppress the warning about missing thresholds.
  explicit MinimizeTime(const Setup& setup, bool wanted = true);
  static Parameter thresholds_parameter(bool required = false);

 private:
  struct Threshold {
    Frequency frequency;
    double runtime_var = 0;  // Percent.
  };

  [[nodiscard]] Frequency choose_by(const Curve& curve, PoolId pool) const override;
  [[nodiscard]] double threshold_at(Frequency frequency, PoolId pool) const;

  IdVector<PoolId, std::vector<Threshold>> thresholds_;  // By ascending frequency, starting at (default, 0).
};

// Declares the path of lsb.threshold. The scenario loader reads the file, and uses it for parameters that are not set.
Parameter lsb_threshold_parameter();

}  // namespace joulesim
