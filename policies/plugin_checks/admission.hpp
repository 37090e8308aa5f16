// Validates and registers policies that are not built in, such as those of plug-ins.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "policies/registry.hpp"

namespace joulesim {

// Runs `load` and returns the policies that it declares, unregistered, since static constructors cannot report errors.
std::vector<PolicyInfo> collect_policies(const std::function<void()>& load);
// True while collect_policies() is running `load`.
bool collects_policies();

// Registers all the policies, or throws InputError and registers none. They replace earlier policies with the same name
// and `origin`. Messages use `origin` to say where a policy comes from.
void admit_policies(std::vector<PolicyInfo> policies, const std::string& origin);

}  // namespace joulesim
