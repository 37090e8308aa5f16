// What an LSF job asked for, from its resource requirement string.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/units.hpp"
#include "workloads/job_draft.hpp"
#include "workloads/lsf/bsub.hpp"

namespace joulesim::lsf {

struct Requirement {
  Bytes memory;
  std::optional<MemoryPer> memory_per;  // Where it says so, as in "mem=512/task".
  std::int32_t gpus = 0;
  bool gpus_per_task = false;
  bool gpus_shared = false;   // The older resource ngpus_shared.
  std::string_view affinity;  // Without its brackets.
  bool compound = false;      // "1*{...} + 64*{...}", whose parts have shapes of their own.
  bool unit_exclusive = false;
  bool one_host = false;
  std::int32_t cores_per_host = 0;
  std::vector<std::string_view> other_resources;
};

// A section that `effective` lacks is taken from `submitted`. `bare_unit` is for memory without a suffix.
Requirement parse_requirement(std::string_view effective, std::string_view submitted, Bytes bare_unit);

// Its rusage[] items as resource_request.hpp has them. A duration holds for the items before it, back to a comma.
std::string shared_resources_in(std::string_view effective, std::string_view submitted);

}  // namespace joulesim::lsf
