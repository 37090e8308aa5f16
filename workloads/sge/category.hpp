// What a Grid Engine job asked for, from its category and the name of its parallel environment.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/trace.hpp"

namespace joulesim::sge {

struct Category {
  std::optional<Duration> limit;
  Bytes memory;
  std::int32_t gpus = 0;
  bool exclusive = false;
  std::string queues;     // From `-q`. See Request::queues.
  std::string resources;  // All other `-l` resources, with their values. See resource_request.hpp.
  std::string binding;    // In the syntax of `qsub -binding`, or empty.
  std::vector<std::string_view> other_resources;
};

// Only hard requests count. `bare_unit` is for a size without a suffix. Without a `memory_resource`, the first of
// memory_resources() that the job gives is its memory.
Category parse_category(std::string_view text, Bytes bare_unit, std::string_view memory_resource = {});

std::span<const std::string_view> memory_resources();

// True for the resource names that sites usually give to GPUs, such as "gpu" and "ngpus".
bool is_gpu_resource(std::string_view name);

// Accounting does not record a PE's allocation rule, so this goes by its name: `smp` and its like mean one host.
PeShape guess_pe_shape(std::string_view name);

}  // namespace joulesim::sge
