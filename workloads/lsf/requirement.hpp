// What an LSF job asked for, from its resource requirement string.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "workloads/job_draft.hpp"
#include "workloads/lsf/bsub.hpp"

namespace joulesim::lsf {

struct Requirement {
  Bytes memory;
  std::optional<MemoryPer> memory_per;  // Set only if the string gives it, as in "mem=512/task".
  std::int32_t gpus = 0;
  bool gpus_per_task = false;
  bool gpus_shared = false;   // The older resource ngpus_shared.
  std::string_view affinity;  // Without its brackets.
  bool compound = false;      // As in "1*{...} + 64*{...}", where each part has its own layout.
  bool unit_exclusive = false;
  bool one_host = false;
  std::int32_t cores_per_host = 0;
  std::vector<std::string_view> other_resources;
};

// A section that `effective` lacks is taken from `submitted`. `bare_unit` is for memory without a suffix.
Requirement parse_requirement(std::string_view effective, std::string_view submitted, Bytes bare_unit);

// The shared resources in rusage[], as in resource_request.hpp. A `duration` holds for its comma-separated group.
std::string shared_resources_in(std::string_view effective, std::string_view submitted);

}  // namespace joulesim::lsf
