// A CSV file of measured runs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/notes.hpp"
#include "models/units.hpp"

namespace joulesim {

struct Measurement {
  std::size_t application = 0;  // In Measurements::applications.
  Frequency frequency;
  double seconds = 0;  // For a unit of work, where throughput was measured.
  Watts power;         // Of the whole host.
};

struct Measurements {
  std::vector<std::string> applications;  // One empty name where the file names none.
  std::vector<Measurement> runs;          // Those on a full host.
  bool has_others = false;                // Applications of which no run could be used.
  std::optional<std::int32_t> cores;      // Of a full host, where the file tells.
};

// Leaves out turbo rows and those on part of a host, and notes that.
Measurements read_measurements(const std::string& path, Notes& notes);

}  // namespace joulesim
