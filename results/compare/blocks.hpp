// The method of batch means. A run is split into blocks by submit time, each paired with the same block of the other
// run. The variance of the differences estimates how a change would vary in another period at the same site.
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

// The metrics of each block. Each block also holds the two entries named below, which serve as its weights.
using Blocks = std::vector<Figures>;
inline constexpr std::string_view block_jobs = "jobs_with_a_wait";
inline constexpr std::string_view block_length = "length_s";

// Splits `period`, in which the jobs are submitted, into equal blocks. Returns no blocks if the period is under a day,
// if a block would be shorter than the mean run time, or if too few blocks have enough jobs.
std::vector<Period> split_into_blocks(const StoredJobs& jobs, Period period);

struct BlockEvidence {
  // The half-width of the 95% confidence interval of the whole run's difference. NaN if there are too few blocks.
  double margin = std::numeric_limits<double>::quiet_NaN();
  std::int32_t blocks = 0;   // The number of blocks in which both runs have the metric.
  std::int32_t b_lower = 0;  // The number of blocks in which B's value is below A's.
  std::int32_t b_higher = 0;
};

// `a` and `b` hold the blocks of each replica, or of the single run. A block's value is its mean over the replicas.
BlockEvidence weigh_blocks(std::string_view metric, std::span<const Blocks> a, std::span<const Blocks> b);

}  // namespace joulesim
