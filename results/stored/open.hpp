// Opens a results file, and turns whatever is wrong with it into one InputError.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "models/records.hpp"
#include "models/text/calendar.hpp"
#include "results/hdf5/reader.hpp"

namespace joulesim {

void with_results_file(const std::string& path, const std::function<void(const hdf5::Reader&)>& read);
std::vector<InputRecord> read_inputs(const hdf5::Reader& file);
std::int64_t read_revision(const hdf5::Reader& file);
TimeZone read_zone(const hdf5::Reader& file);
// Within with_results_file: the file is damaged unless this holds.
void require_sound(bool sound);

}  // namespace joulesim
