// The one header that a plug-in needs. docs/plugins.md describes it.
#pragma once

#include "models/cluster/sleep_states.hpp"
#include "policies/backfill/promise.hpp"
#include "policies/placement/pack.hpp"
#include "policies/priority/lanes.hpp"
#include "policies/priority/scored.hpp"
#include "policies/registry.hpp"
#include "policies/stamp.hpp"

namespace joulesim {

// joulesim looks for it in the file before it runs any of the plug-in's code.
[[gnu::used]] static constexpr char plugin_stamp[] = "joulesim plug-in for " JOULESIM_STAMP;  // NOLINT(*-c-arrays)

}  // namespace joulesim
