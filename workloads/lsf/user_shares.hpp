// LSF's lists of users and of shares, with the groups of lsb.users resolved.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "workloads/site/draft.hpp"

namespace joulesim::lsf {

// From "[ada, 3] [staff, 10] [others, 1]", whatever stands around it. Both throw InputError if groups expand without
// bounds.
Setting share_tree_of(std::string_view shares, const SiteLine& from, const Draft& draft);

// Empty for all users, and for a list that only excludes some, which a scenario cannot say.
std::vector<std::string> users_in(std::string_view list, const SiteLine& from, const Draft& draft);

}  // namespace joulesim::lsf
