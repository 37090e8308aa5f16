// LSF's resource requirement strings, as far as they choose and order hosts.
#pragma once

#include <string_view>
#include <vector>

#include "studies/replay/hosts/survey.hpp"

namespace joulesim {

// Keeps the hosts that select[] admits, in the order of order[]. Throws InputError, which points at the character.
void apply_requirement(std::string_view text, const Survey& survey, std::vector<const HostView*>& hosts);

}  // namespace joulesim
