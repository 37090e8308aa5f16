// JSON on standard output.
#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "results/fidelity/wait_pairs.hpp"

namespace joulesim::cli {

using Json = nlohmann::ordered_json;

// NaN becomes null. Text must be UTF-8: see to_utf8().
inline void print_json(const Json& json) { fmt::print("{}\n", json.dump(2)); }

inline Json json_of_pair(const SimulatedAndRecorded& pair) {
  return {{"recorded", pair.recorded}, {"simulated", pair.simulated}};
}

}  // namespace joulesim::cli
