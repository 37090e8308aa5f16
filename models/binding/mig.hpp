// NVIDIA's Multi-Instance GPU on the A100 and H100: the profiles, and where on a GPU each may lie.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/units.hpp"

namespace joulesim {

// One bit for each of a GPU's eight memory slices.
using MigSlices = std::uint8_t;
inline constexpr MigSlices all_mig_slices = 0xFF;
inline constexpr std::int32_t mig_memory_slices = 8;
inline constexpr std::int32_t mig_compute_slices = 7;

struct MigProfile {
  std::int32_t id = 0;  // As nvidia-smi lists it.
  std::int32_t compute = 0;
  std::int32_t memory = 0;  // The number of consecutive memory slices.
  MigSlices starts = 0;     // The slices at which an instance may start.

  [[nodiscard]] Bytes memory_on(Bytes gpu_memory) const { return gpu_memory / mig_memory_slices * memory; }
  // Returns the highest legal placement in `free`, or 0. High ones go first, as the largest profiles must start at 0.
  [[nodiscard]] MigSlices place_in(MigSlices free) const;
  [[nodiscard]] std::vector<MigSlices> places_in(MigSlices free) const;
};

// Smallest first.
inline constexpr std::array<MigProfile, 6> mig_profiles{{{19, 1, 1, 0b0111'1111},
                                                         {15, 1, 2, 0b0101'0101},
                                                         {14, 2, 2, 0b0001'0101},
                                                         {9, 3, 4, 0b0001'0001},
                                                         {5, 4, 4, 0b0000'0001},
                                                         {0, 7, 8, 0b0000'0001}}};

struct MigInstance {
  const MigProfile* profile = nullptr;
  MigSlices slices = 0;
};

// Places an instance of each profile on one empty GPU. Returns nullopt if there is no legal arrangement.
std::optional<std::vector<MigInstance>> lay_out(std::span<const MigProfile* const> profiles);

}  // namespace joulesim
