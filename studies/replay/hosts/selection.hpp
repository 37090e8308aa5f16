// LSF's resource requirement strings, as far as they choose and order hosts.
#pragma once

#include <string_view>
#include <vector>

#include "studies/replay/hosts/survey.hpp"

namespace joulesim {

// Keeps the hosts that select[] admits, sorted by order[]. Throws an InputError that points at the bad character.
void apply_requirement(std::string_view text, const Survey& survey, std::vector<const HostView*>& hosts);

}  // namespace joulesim
