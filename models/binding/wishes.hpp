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

// A task is one of the job's slots. It gets `groups` times `units` of `unit`.
struct Affinity {
  Unit unit = Unit::core;
  std::int32_t units = 1;
  std::int32_t groups = 1;
  Unit same = Unit::host;  // Holds each group.

  Unit exclusive = Unit::core;  // What is not shared
  bool in_task = false;         // by the units of a task,
  bool in_job = false;          // by the tasks of the job,
  bool all_jobs = false;        // and with other jobs.

  Unit cpubind = Unit::core;
  MemoryBinding membind = MemoryBinding::none;
  Distribution distribute = Distribution::any;
  Unit pack_level = Unit::host;  // On a host, the job lies within `pack_limit` of these.
  std::int32_t pack_limit = 1;

  // False when any free cores will do, one for each task.
  [[nodiscard]] bool restricts() const {
    return is_wide(unit) || units > 1 || groups > 1 || is_wide(exclusive) || pack_level != Unit::host ||
           membind == MemoryBinding::local_only;
  }
};

// A hint for each host, which never keeps a job from starting.
struct CorePattern {
  struct Place {
    std::int32_t socket = 0;
    std::int32_t core = 0;  // Within the socket.
  };

  std::int32_t amount = 1;
  std::int32_t step = 1;      // 0 when `places` lists every core.
  std::vector<Place> places;  // Otherwise the first core, if it is given.
};

struct GpuWish {
  bool shared = false;
  bool only_job_exclusive = false;  // Not shared, but in LSF's shared mode.
  bool fullest_first = false;       // Among shared GPUs.
  bool near_cores = false;
  bool linked = false;
  std::int32_t mig = 0;  // The compute slices of an instance on each GPU.
  Bytes memory;          // On each GPU.
  std::string model;
  Bytes model_memory;
};

struct Wishes {
  std::optional<Affinity> affinity;
  std::optional<CorePattern> pattern;  // An affinity comes before it.
  std::optional<GpuWish> gpu;          // Without it, GPUs are whole and any will do.
};

}  // namespace joulesim
