// The one way into the registry, without any check.
#pragma once

#include "policies/registry.hpp"

namespace joulesim {

// It hides any earlier policy of that name, which stays valid for the scenarios that chose it.
const PolicyInfo& shelve(PolicyInfo policy);

}  // namespace joulesim
