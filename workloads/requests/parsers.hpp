// The request strings of LSF and Grid Engine. Each parser throws Damage, which points at the character.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "models/binding/wishes.hpp"

namespace joulesim {

struct AffinityRequest {
  std::optional<Affinity> affinity;
  bool one_host = false;            // span[hosts=1]
  std::int32_t cores_per_host = 0;  // span[ptile=N]
};

// "affinity[...]" and "span[...]" in any order, or the inside of "affinity[...]" alone.
AffinityRequest parse_affinity(std::string_view text);

// LSF's defaults, but for `num`.
struct GpuRequest {
  std::optional<std::int32_t> count;
  bool per_task = false;
  bool exclusive_process = false;
  bool job_exclusive = false;
  GpuWish wish{.shared = true};
  std::vector<std::string_view> not_simulated;  // Literals.
};

// As `bsub -gpu` takes it. Each option replaces that of `request`.
GpuRequest parse_gpu(std::string_view text, GpuRequest request = {});

// As `qsub -binding` takes it.
CorePattern parse_binding(std::string_view text);

}  // namespace joulesim
