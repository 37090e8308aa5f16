// joulesim for a C++ program: run a scenario, and read its results. docs/plugins.md has an example.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/text/error.hpp"
#include "policies/outside/blame.hpp"
#include "results/result.hpp"

namespace joulesim {

// `input` is a scenario or a trace, and each override is "KEY=VALUE". It changes no file, and gives the same answer
// however often it is called. Calls from several threads take turns. Throws InputError, or its
// subclass PolicyError.
Result run(const std::string& input, const std::vector<std::string>& overrides = {});

// A figure of the summary, such as "energy_j". Throws InputError if the run has none of that name.
double metric(const Result& result, std::string_view name);
// Writes the HDF5 file. Unless `force` is true, it throws InputError rather than replace a file of another kind.
void save(const Result& result, const std::string& path, bool force = false);

}  // namespace joulesim
