// Specific cores, memory per NUMA node and GPU shares: either those that a host has free, or those that a job holds.
#pragma once

#include <cstdint>
#include <vector>

#include "base/units.hpp"
#include "models/binding/mig.hpp"
#include "models/topology/core_set.hpp"

namespace joulesim {

// The part of one GPU that is free, or that a job holds. `seats` counts time-sharing: a job that shares the GPU takes
// one seat, and a job with exclusive use takes all seats. A MIG job takes memory slices instead.
struct GpuShare {
  static constexpr std::int32_t all_seats = INT32_MAX;

  std::int32_t seats = 0;
  MigSlices slices = 0;
  std::int8_t compute = 0;  // The compute slices of a job's MIG instance.
  Bytes memory;

  bool operator==(const GpuShare&) const = default;
  [[nodiscard]] bool is_used() const { return seats > 0 || slices != 0; }
  [[nodiscard]] bool is_shared() const { return seats > 0 && seats < all_seats; }
  [[nodiscard]] bool is_whole() const { return seats == all_seats && slices == all_mig_slices; }
  // For a job's share: the fraction of the GPU that the job has when no other job uses the GPU.
  [[nodiscard]] double fraction() const { return seats > 0 ? 1 : static_cast<double>(compute) / mig_compute_slices; }

  // True if `part` fits in this free share. A GPU is either split into MIG instances or time-shared, never both.
  [[nodiscard]] bool holds(const GpuShare& part) const {
    if (part.slices != 0) return seats == all_seats && (part.slices & ~slices) == 0;
    return part.seats == 0 || (slices == all_mig_slices && part.seats <= seats && part.memory <= memory);
  }
};

// For a job, `memory` is empty if the job holds no memory, and `gpus` is empty if it holds no GPU.
struct BoundDevices {
  CoreSet cores;
  CoreSet computing;  // The cores that a job computes on. `cores` also has those that it only keeps from other jobs.
  std::vector<Bytes> memory;  // For each NUMA node. Empty if the host's memory is unlimited.
  std::vector<GpuShare> gpus;

  bool operator==(const BoundDevices&) const = default;
  [[nodiscard]] bool holds(const BoundDevices& job) const;
  [[nodiscard]] std::int32_t whole_gpus() const;

  void take(const BoundDevices& job);
  void give_back(const BoundDevices& job);
  // Reduces *this to the devices that are free in both *this and `other`.
  void lower_to(const BoundDevices& other);
};

}  // namespace joulesim
