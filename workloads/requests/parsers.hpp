// Parsers for the request strings of LSF and Grid Engine. Each throws Damage with the position of the error.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "models/binding/affinity_request.hpp"

namespace joulesim {

struct ParsedAffinity {
  std::optional<Affinity> affinity;
  bool one_host = false;            // span[hosts=1]
  std::int32_t cores_per_host = 0;  // span[ptile=N]
};

// "affinity[...]" and "span[...]" in any order, or the inside of "affinity[...]" alone.
ParsedAffinity parse_affinity(std::string_view text);

// The options of `bsub -gpu`. Members start at LSF's defaults, except that `count` (`num`) starts unset.
struct ParsedGpuOption {
  std::optional<std::int32_t> count;
  bool per_task = false;
  bool exclusive_process = false;
  bool job_exclusive = false;
  GpuRequest gpu_request{.shared = true};
  std::vector<std::string_view> not_simulated;  // Options that are given but ignored. String literals.
};

// Parses the argument of `bsub -gpu`. Options that `text` does not give keep their values from `request`.
ParsedGpuOption parse_gpu(std::string_view text, ParsedGpuOption request = {});

// Parses the argument of `qsub -binding`.
CorePattern parse_binding(std::string_view text);

}  // namespace joulesim
