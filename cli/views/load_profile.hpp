// The part of `inspect` that describes the load.
#pragma once

#include "cli/views/json.hpp"
#include "studies/inspect.hpp"

namespace joulesim::cli {

void print_load(const Inspection& found, const TimeZone& zone);
Json load_as_json(const Inspection& found);

}  // namespace joulesim::cli
