// A share tree with a workload's jobs placed on its leaves.
#pragma once

#include <cstdint>

#include "models/job.hpp"
#include "models/shares/share_tree.hpp"

namespace joulesim {

// What a job is billed for.
enum class Charge : std::uint8_t {
  core_time,  // Its cores x wall time.
  held_time,  // The same with all the cores that it keeps from others.
  cpu_time,
  energy,
};

struct Shares {
  ShareTree tree;
  IdVector<OwnerId, NodeId> leaf_of;  // The root, for owners whose jobs this tree does not cover.
  Charge charge = Charge::core_time;
};

// One leaf for each user.
Shares equal_shares(const JobList& jobs);

}  // namespace joulesim
