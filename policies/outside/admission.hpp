// How policies from outside the library join the registry.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "policies/registry.hpp"

namespace joulesim {

// What `load` registers, held back. A constant of a shared object has no way to report an error.
std::vector<PolicyInfo> collect_policies(const std::function<void()>& load);
// True within such a `load`.
bool collects_policies();

// Registers all of them, or throws InputError and registers none. They replace those of the same name and `origin`,
// which says in messages where they are from.
void admit_policies(std::vector<PolicyInfo> policies, const std::string& origin);

}  // namespace joulesim
