// Functional and override tickets, in which usage plays no part. Pending units are valued by pretending to start them
// one at a time.
#pragma once

#include <span>

#include "policies/fairshare/sge/config.hpp"
#include "policies/fairshare/sge/unit.hpp"

namespace joulesim::sge {

// Each also adds to the carry of pending units, as `policy_hierarchy` says.
void give_functional_tickets(const Config& config, const JobList& jobs, std::span<Unit> running,
                             std::span<Unit> pending);
void give_override_tickets(const Config& config, const JobList& jobs, std::span<Unit> running, std::span<Unit> pending);

}  // namespace joulesim::sge
