// The C++ library interface: run a scenario, and read its results. Link with the CMake target joulesim::joulesim.
//
//   const joulesim::Result result = joulesim::run("site.toml", {"backfill.policy=none"});
//   const double joules = joulesim::metric(result, "energy_j");
//   joulesim::save(result, "none.h5");
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "policies/plugin_checks/error_context.hpp"
#include "results/result.hpp"
#include "text/error.hpp"

namespace joulesim {

// Simulates `input`, the path of a scenario or a trace, to its end. Each override is "KEY=VALUE", as for --set. The
// Result owns its data, and results/result.hpp describes it. The call changes no file, and the same inputs always give
// the same result. Calls from several threads run in parallel, but runs with a network or a Python policy take turns.
// Throws InputError for bad input, or its subclass PolicyError if a plug-in policy fails.
Result run(const std::string& input, const std::vector<std::string>& overrides = {});

// Returns one metric of a result from run(), in the unit that its name ends in. `joulesim metrics` lists the names. An
// undefined value, such as a mean over no jobs, is NaN. Throws InputError if this run has no metric of that name.
double metric(const Result& result, std::string_view name);
// Writes the HDF5 file of docs/results.md, completely or not at all. Throws InputError if `path` cannot be written, is
// an input of the run, has another format's extension, or (without `force`) holds something other than a results file.
void save(const Result& result, const std::string& path, bool force = false);

}  // namespace joulesim
