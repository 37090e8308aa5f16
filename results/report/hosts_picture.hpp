// Jobs and sleep on the hosts over time, for web/hosts.js.
#pragma once

#include <string>

#include "results/stored/finished_run.hpp"

namespace joulesim {

// JSON with every job and spell of sleep if that fits in `most_bytes`, and otherwise a raster of that size.
// It covers `window` seconds from the first submit.
std::string hosts_picture(const FinishedRun& run, double window, std::size_t most_bytes);

}  // namespace joulesim
