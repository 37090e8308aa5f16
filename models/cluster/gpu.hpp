// A kind of GPU: its memory, its MIG instances, and how it responds to a clock or a power cap.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/binding/mig.hpp"
#include "models/units.hpp"

namespace joulesim {

// One row of a measured table.
struct GpuLevel {
  double setting = 0;  // MHz, or the watts of a cap.
  double time = 1;     // Of a job that keeps the GPU busy, over that at the highest setting.
  Watts busy;
};

// Lowest setting first.
using GpuTable = std::vector<GpuLevel>;

// The highest row that is not above `setting`, or else the lowest. Null if the table is empty.
const GpuLevel* row_for(const GpuTable& table, double setting);

struct GpuModel {
  std::string name;             // Empty if it is not known.
  std::optional<Bytes> memory;  // None: unlimited.
  Watts idle;
  Watts busy;
  GpuTable clocks;
  GpuTable caps;
  bool mig_on_demand = false;
  std::vector<std::vector<MigInstance>> instances;  // Fixed ones, for each GPU of a host.

  [[nodiscard]] std::span<const MigInstance> fixed_instances(std::size_t gpu) const {
    return gpu < instances.size() ? instances[gpu] : std::span<const MigInstance>{};
  }
  // As for LSF's gmodel. What is not known of the model, or not asked, matches.
  [[nodiscard]] bool answers_to(std::string_view wanted, Bytes wanted_memory) const;
  // Keeps the ratios of the tables' watts to `busy`.
  void set_watts(Watts new_idle, Watts new_busy);
};

// True if one holds the other, as "Tesla V100-SXM2" does "v100". "A100" does not hold "A10".
bool names_one_gpu(std::string_view a, std::string_view b);

// "A100-SXM4-80GB" and "NVIDIAH10080GBHBM3" have 80G.
std::optional<Bytes> memory_in_name(std::string_view name);

struct GpuPreset {
  GpuModel model;
  std::string_view measured;
  std::string_view assumed;
};

std::span<const GpuPreset> gpu_presets();
// Null if none has that name.
const GpuPreset* find_gpu_preset(std::string_view name);

}  // namespace joulesim
