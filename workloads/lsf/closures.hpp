// Puts the closures of hosts and queues that a trace's lsb.events tell of into a Draft whose pools are known.
#pragma once

#include "workloads/site/draft.hpp"

namespace joulesim::lsf {

void write_closures(Draft& draft);

}  // namespace joulesim::lsf
