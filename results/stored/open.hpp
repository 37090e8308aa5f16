// Opens a results file, and turns whatever is wrong with it into one InputError.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "models/records.hpp"
#include "results/hdf5/reader.hpp"

namespace joulesim {

void with_results_file(const std::string& path, const std::function<void(const hdf5::Reader&)>& read);
std::vector<InputRecord> read_inputs(const hdf5::Reader& file);

}  // namespace joulesim
