// Inserts a policy into the registry without validation. Every way of registering a policy ends here.
#pragma once

#include "policies/registry.hpp"

namespace joulesim {

// Hides any earlier policy of the same name. The earlier one stays valid for scenarios that have already chosen it.
const PolicyInfo& register_unchecked(PolicyInfo policy);

}  // namespace joulesim
