// Binds a job to specific cores, NUMA memory and GPUs on one host.
#pragma once

#include <cstdint>
#include <optional>

#include "models/binding/core_fit.hpp"
#include "models/binding/gpu_fit.hpp"
#include "models/cluster/demand.hpp"

namespace joulesim {

// Monotonic: with more resources free, room() never returns less. Backfill reservations depend on this property.
class Binder {
 public:
  // The caller must have checked that `free` has enough memory in total for the tasks.
  Binder(const Demand& demand, PoolId pool, const BoundDevices& free);

  // The most tasks that fit, up to `limit`.
  [[nodiscard]] std::int32_t room(std::int32_t limit);
  // Chooses devices for `tasks` tasks with `memory` in total. Returns nullopt unless room(tasks) == tasks.
  [[nodiscard]] std::optional<BoundDevices> bind(std::int32_t tasks, Bytes memory);

 private:
  [[nodiscard]] CoreFit::LocalMemory local_memory() const;
  [[nodiscard]] std::optional<GpuMask> choose_gpus(std::int32_t tasks);
  [[nodiscard]] std::optional<BoundDevices> choose_cores(CellMask zone, std::int32_t tasks);
  [[nodiscard]] std::optional<BoundDevices> follow_pattern(std::int32_t tasks) const;
  [[nodiscard]] std::vector<Bytes> lay_memory(const CoreSet& cores, Bytes memory) const;

  const Demand& demand_;
  const Topology& topology_;
  const BoundDevices& free_;
  const Affinity& affinity_;
  const GpuRequest& gpu_request_;
  CoreFit cores_;
  std::optional<GpuFit> gpus_;
};

}  // namespace joulesim
