// The run times that the scheduler expects, by `backfill.estimates`.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

#include "models/job.hpp"
#include "policies/registry.hpp"

namespace joulesim {

// All its times are as recorded: at the default frequency, on a host of speed 1.
class Estimator {
 public:
  Estimator(const Workload& workload, const PolicyChoices& policies);

  [[nodiscard]] bool goes_by_limits() const { return source_ == Source::limit; }
  // For a job that is submitted now.
  [[nodiscard]] Duration estimate(JobId job) const;
  // For a job that ended by itself or at its limit.
  void learn_from(JobId job);

  // What is added to an estimate that is outlived after so many earlier corrections.
  static Duration extension(std::size_t corrections);

 private:
  enum class Source : std::uint8_t { limit, exact, recent };

  [[nodiscard]] Duration truth(JobId job) const;

  const Workload& workload_;
  Source source_;
  std::unordered_map<std::uint32_t, std::array<Duration, 2>> last_two_;  // By the user's Name.
};

}  // namespace joulesim
