// Where two runs of one workload part.
#pragma once

#include <optional>
#include <string>

#include "results/compare/comparison.hpp"

namespace joulesim {

// Nothing if every job and host fared alike. `letter` names `b`.
std::optional<Parting> find_parting(const FinishedRun& a, const FinishedRun& b, const std::string& letter);

}  // namespace joulesim
