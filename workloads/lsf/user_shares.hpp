// LSF's lists of users and of shares, with the groups of lsb.users resolved.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "workloads/site/draft.hpp"

namespace joulesim::lsf {

// Builds a share tree from "[ada, 3] [staff, 10] [others, 1]", ignoring any text around the brackets. This function and
// the next throw InputError if the groups expand to too many names.
Setting share_tree_of(std::string_view shares, const SiteLine& from, const Draft& draft);

// Expands a list into user names. Empty for "all", and for a list of only exclusions.
std::vector<std::string> users_in(std::string_view list, const SiteLine& from, const Draft& draft);

}  // namespace joulesim::lsf
