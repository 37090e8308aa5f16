// Batch means. A run is split into blocks by submit time, and each is paired with the same block of the other run. How
// much the difference varies among them says how much it would vary in another stretch of the same site's time.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "results/compare/period.hpp"

namespace joulesim {

// Few enough that neighbouring blocks of a month's trace are nearly independent.
inline constexpr std::size_t block_count = 6;

// The figures of each block. Beside metrics, they have the two below.
using Blocks = std::vector<Figures>;
inline constexpr std::string_view block_jobs = "jobs_with_a_wait";
inline constexpr std::string_view block_length = "length_s";

// Equal parts of `period`, in which the jobs are submitted. None if it is too short: under a day, with blocks shorter
// than the mean job, or with too few jobs in them.
std::vector<Period> split_into_blocks(const StoredJobs& jobs, Period period);

struct BlockEvidence {
  // Half the width of the 95% interval of the whole run's difference. NaN if the blocks cannot tell.
  double margin = std::numeric_limits<double>::quiet_NaN();
  std::int32_t blocks = 0;  // In which both runs have the metric.
  std::int32_t b_lower = 0;
  std::int32_t b_higher = 0;
};

// `a` and `b` have the blocks of each replica, or else of the run itself. A block's figure is its mean over them.
BlockEvidence weigh_blocks(std::string_view metric, std::span<const Blocks> a, std::span<const Blocks> b);

}  // namespace joulesim
