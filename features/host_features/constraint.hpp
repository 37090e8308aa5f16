// Evaluates a job's constraint on the features of its hosts, in the syntax of Slurm's --constraint.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "base/ids.hpp"

namespace joulesim {

using HostMask = IdVector<HostId, std::uint8_t>;

// Returns 1 for each host that meets the constraint, or nothing if it does not parse. `hosts_with` gives the hosts that
// have one feature. As in Slurm, & and | bind equally, from the left. Brackets are taken as parentheses, although they
// also ask that all hosts meet the same alternative. "gpu*2" binds only a job whose `hosts` are at most 2.
std::optional<HostMask> hosts_meeting(std::string_view constraint, std::int32_t hosts,
                                      const std::function<HostMask(std::string_view)>& hosts_with);

}  // namespace joulesim
