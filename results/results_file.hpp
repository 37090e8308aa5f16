// The HDF5 file of a run. docs/results.md describes it.
#pragma once

#include <cstdint>

#include "results/output_file.hpp"
#include "results/result.hpp"

namespace joulesim {

// New tables and columns leave it as it is. A change to existing ones raises it.
inline constexpr std::int32_t results_format_version = 1;

void write_results(const Result& result, const OutputFile& file);
// The bytes of such a file.
std::string results_image(const Result& result);

}  // namespace joulesim
