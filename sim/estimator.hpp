// The run-time estimates that the scheduler plans with, as selected by `backfill.estimates`.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

#include "models/job.hpp"
#include "policies/registry.hpp"

namespace joulesim {

// All durations are in recorded time, that is, at the default frequency on a host of speed 1.
class Estimator {
 public:
  Estimator(const Workload& workload, const PolicyChoices& policies);

  [[nodiscard]] bool goes_by_limits() const { return source_ == Source::limit; }
  // The estimate for a job that is being submitted now.
  [[nodiscard]] Duration estimate(JobId job) const;
  // Adds a job that completed or reached its limit to its user's history.
  void learn_from(JobId job);

  // How much to extend an estimate that a job has outlived, given the number of earlier extensions.
  static Duration extension(std::size_t corrections);

 private:
  enum class Source : std::uint8_t { limit, exact, recent };

  [[nodiscard]] Duration truth(JobId job) const;

  const Workload& workload_;
  Source source_;
  std::unordered_map<std::uint32_t, std::array<Duration, 2>> last_two_;  // The last two run times, by the user's Name.
};

}  // namespace joulesim
