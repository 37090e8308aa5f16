// What a job's hosts send to each other, summed up by switch.
#pragma once

#include <vector>

#include "models/cluster/allocation.hpp"

namespace joulesim {

struct Stream {
  SwitchId from;
  SwitchId to;
  Bandwidth need;  // At the pace of the recorded run.
};

// Each host sends `traffic`, in equal parts to all the others. What stays under one switch is left out.
std::vector<Stream> streams_of(const Allocation& allocation, const Network& network, Bandwidth traffic);

}  // namespace joulesim
