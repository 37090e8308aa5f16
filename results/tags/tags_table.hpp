// The /tags table of a results file: a row for each tag and frequency.
#pragma once

#include <string>
#include <vector>

#include "models/energy/energy_records.hpp"
#include "results/hdf5/table.hpp"

namespace joulesim {

// `records` must outlive the table.
hdf5::Table tags_table(const TagRecords& records);

// The tags that the run ended with. Throws InputError.
std::vector<EnergyTag> read_tags_from_results(const std::string& path);

}  // namespace joulesim
