// What a job asks for inside its hosts, beyond counts: LSF's affinity and -gpu, and Grid Engine's -binding.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/topology/topology.hpp"

namespace joulesim {

enum class Distribution : std::uint8_t { any, pack, balance };
enum class MemoryBinding : std::uint8_t { none, local_preferred, local_only };

// LSF's affinity[] string. A task is one of the job's slots. Each task gets `groups` groups of `units` units each.
struct Affinity {
  Unit unit = Unit::core;
  std::int32_t units = 1;
  std::int32_t groups = 1;
  Unit same = Unit::host;  // Each group must lie within one element of this level, such as one socket.

  Unit exclusive = Unit::core;  // The level whose elements must not be shared. The next three flags say by whom.
  bool in_task = false;         // No two units of a task use the same element.
  bool in_job = false;          // No two tasks of the job use the same element.
  bool all_jobs = false;        // No other job uses an element that this job uses.

  Unit cpubind = Unit::core;
  MemoryBinding membind = MemoryBinding::none;
  Distribution distribute = Distribution::any;
  Unit pack_level = Unit::host;  // On each host, the job must lie within `pack_limit` elements of this level.
  std::int32_t pack_limit = 1;

  // False when any free cores will do, one for each task.
  [[nodiscard]] bool restricts() const {
    return is_wide(unit) || units > 1 || groups > 1 || is_wide(exclusive) || pack_level != Unit::host ||
           membind == MemoryBinding::local_only;
  }
};

// Grid Engine's -binding: the cores that a job prefers on each host. It is a hint, and never delays the job's start.
struct CorePattern {
  struct Place {
    std::int32_t socket = 0;
    std::int32_t core = 0;  // Within the socket.
  };

  std::int32_t amount = 1;
  std::int32_t step = 1;      // The stride between cores, or 0 if `places` lists every core.
  std::vector<Place> places;  // With a stride, holds only the first core, or is empty if any first core will do.
};

struct GpuRequest {
  bool shared = false;
  bool only_job_exclusive = false;  // LSF's mode=shared with j_exclusive=yes. It affects only `bhosts` output.
  bool fullest_first = false;       // Among shared GPUs, prefer the one with the most jobs.
  bool near_cores = false;          // The job's cores must be on NUMA nodes near its GPUs.
  bool linked = false;              // The job's GPUs on a host must be connected by NVLink.
  std::int32_t mig = 0;             // The compute slices of the MIG instance wanted on each GPU, or 0 for no MIG.
  Bytes memory;                     // On each GPU.
  std::string model;
  Bytes model_memory;  // The memory size that the GPU model must have, as in LSF's gmodel. Zero: any.
};

struct AffinityRequest {
  std::optional<Affinity> affinity;
  std::optional<CorePattern> pattern;  // Ignored if there is an `affinity`.
  std::optional<GpuRequest> gpu;       // If absent, the job gets whole GPUs of any model.
};

}  // namespace joulesim
