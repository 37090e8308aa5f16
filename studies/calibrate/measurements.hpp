// Reads a CSV file of benchmark runs, each with a measured frequency, run time and power.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "models/notes.hpp"

namespace joulesim {

struct Measurement {
  std::size_t application = 0;  // An index into Measurements::applications.
  Frequency frequency;
  double seconds = 0;  // The run time, or 1 / throughput if the file gives throughput.
  Watts power;         // The power of the whole host.
};

struct Measurements {
  std::vector<std::string> applications;  // Holds one empty name if the file names no applications.
  std::vector<Measurement> runs;          // Only the runs that used all cores of a host, without turbo.
  bool has_others = false;                // True if the file also has applications without any usable run.
  std::optional<std::int32_t> cores;      // The cores of a full host, if the file has that column.
};

// Skips the runs in turbo mode or on part of a host, and records that in `notes`.
Measurements read_measurements(const std::string& path, Notes& notes);

}  // namespace joulesim
