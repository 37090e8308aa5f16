// The HDF5 file of a run. docs/results.md describes it.
#pragma once

#include <cstdint>

#include "results/hdf5/writer.hpp"
#include "results/output_file.hpp"
#include "results/result.hpp"

namespace joulesim {

// New tables and columns leave it as it is. A change to existing ones raises it.
inline constexpr std::int32_t results_format_version = 1;

void write_results(const Result& result, const OutputFile& file);
// The bytes of such a file.
std::string results_image(const Result& result);

// What every file of joulesim holds, so that its figures can be traced.
void write_provenance(const std::vector<InputRecord>& inputs, const Notes& notes, const std::string& scenario,
                      hdf5::Writer& out);

}  // namespace joulesim
