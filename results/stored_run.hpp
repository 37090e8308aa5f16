// Tells a results file, and reads what a replay needs of it. For its figures, see stored/finished_run.hpp.
#pragma once

#include <string>
#include <vector>

#include "models/energy/tag.hpp"
#include "models/records.hpp"

namespace joulesim {

// All that is needed to repeat a run, and to tell whether it went the same way.
struct StoredRun {
  std::string scenario;
  std::vector<InputRecord> inputs;
  std::vector<EnergyTag> starting_tags;
  std::vector<double> starts;  // Of each job, in Unix seconds. NaN if it never started.
  std::vector<double> ends;
  std::int64_t revision = 1;  // Of the model.
};

// By its first bytes. False for a pipe, which cannot be looked into twice.
bool is_hdf5_file(const std::string& path);
// The same, or by its name.
bool names_results(const std::string& path);

// These throw InputError.
StoredRun read_stored_run(const std::string& path);
// The tags that the run ended with.
std::vector<EnergyTag> read_tags_from_results(const std::string& path);

}  // namespace joulesim
