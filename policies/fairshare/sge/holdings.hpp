// Grid Engine's functional and override tickets, which do not depend on usage. Pending units get their tickets as if
// they were started one at a time.
#pragma once

#include <span>

#include "policies/fairshare/sge/config.hpp"
#include "policies/fairshare/sge/unit.hpp"

namespace joulesim::sge {

// Both also add the tickets to Unit::carry of pending units, according to `policy_hierarchy`.
void give_functional_tickets(const Config& config, const State& state, std::span<Unit> running,
                             std::span<Unit> pending);
void give_override_tickets(const Config& config, const State& state, std::span<Unit> running, std::span<Unit> pending);

}  // namespace joulesim::sge
