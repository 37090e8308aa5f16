// The /tags table of a results file: a row for each tag and frequency.
#pragma once

#include <vector>

#include "models/energy/energy_records.hpp"
#include "results/hdf5/reader.hpp"
#include "results/hdf5/table.hpp"

namespace joulesim {

// `records` must outlive the table.
hdf5::Table tags_table(const TagRecords& records);

// Returns the run's final tags or, with `only_given`, those that it started with. Throws std::system_error.
std::vector<EnergyTag> read_tags(const hdf5::Reader& file, bool only_given);

}  // namespace joulesim
