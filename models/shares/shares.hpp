// A share tree with a workload's jobs placed on its leaves.
#pragma once

#include <cstdint>

#include "models/job.hpp"
#include "models/shares/share_tree.hpp"

namespace joulesim {

// The usage that fair-share accounting charges to a job.
enum class Charge : std::uint8_t {
  core_time,  // The job's cores x wall time.
  held_time,  // Like core_time, but counts all the cores that the job keeps from other jobs.
  cpu_time,
  energy,
};

struct Shares {
  ShareTree tree;
  IdVector<OwnerId, NodeId> leaf_of;  // Owners that this tree does not cover map to the root.
  Charge charge = Charge::core_time;
};

// Returns a flat tree with one leaf, of one share, for each user.
Shares equal_shares(const JobList& jobs);

}  // namespace joulesim
