// Which cores, which NUMA nodes' bytes and what of which GPUs: those that a host has free, or that a job holds.
#pragma once

#include <cstdint>
#include <vector>

#include "models/binding/mig.hpp"
#include "models/topology/core_set.hpp"
#include "models/units.hpp"

namespace joulesim {

// A job that shares a GPU takes one seat, one that has it to itself takes all, and a MIG job takes slices.
struct GpuPart {
  static constexpr std::int32_t all_seats = INT32_MAX;

  std::int32_t seats = 0;
  MigSlices slices = 0;
  std::int8_t compute = 0;  // Of a job's MIG instance.
  Bytes memory;

  bool operator==(const GpuPart&) const = default;
  [[nodiscard]] bool is_used() const { return seats > 0 || slices != 0; }
  [[nodiscard]] bool is_shared() const { return seats > 0 && seats < all_seats; }
  [[nodiscard]] bool is_whole() const { return seats == all_seats && slices == all_mig_slices; }
  // Of a job's part: how much of the GPU it has when it is alone there.
  [[nodiscard]] double fraction() const { return seats > 0 ? 1 : static_cast<double>(compute) / mig_compute_slices; }

  // A GPU is either split into instances or shared in time.
  [[nodiscard]] bool holds(const GpuPart& part) const {
    if (part.slices != 0) return seats == all_seats && (part.slices & ~slices) == 0;
    return part.seats == 0 || (slices == all_mig_slices && part.seats <= seats && part.memory <= memory);
  }
};

// A job's lists are empty if it has no memory, or no GPU.
struct Parts {
  CoreSet cores;
  CoreSet computing;          // Of a job's cores, those that it does not merely keep from others.
  std::vector<Bytes> memory;  // For each NUMA node. Empty where it is unlimited.
  std::vector<GpuPart> gpus;

  bool operator==(const Parts&) const = default;
  [[nodiscard]] bool holds(const Parts& job) const;
  [[nodiscard]] std::int32_t whole_gpus() const;

  void take(const Parts& job);
  void give_back(const Parts& job);
  // To what is free in both.
  void lower_to(const Parts& other);
};

}  // namespace joulesim
