// What a scenario's traces hold, without simulating them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "models/awaited.hpp"
#include "studies/load_profile.hpp"
#include "studies/scenario/scenario.hpp"

namespace joulesim {

struct Inspection {
  std::string format;  // "mixed" when the files differ.
  std::int64_t records = 0;
  std::int64_t jobs = 0;
  std::int64_t jobs_with_limit = 0;
  std::int32_t widest_job = 0;  // In cores.
  double core_seconds = 0;
  std::int64_t users = 0;
  Time first_submit;
  Time last_end;  // A job without a recorded start counts from its submit.
  std::map<std::string_view, std::int64_t> skipped;
  std::vector<FileReport> files;
  LoadProfile load;
  DependencyCounts dependencies;
};

Inspection inspect(Scenario& scenario, const ReadOptions& options);

}  // namespace joulesim
