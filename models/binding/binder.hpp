// Gives a job its own cores, memory and GPUs on one host.
#pragma once

#include <cstdint>
#include <optional>

#include "models/binding/core_fit.hpp"
#include "models/binding/gpu_fit.hpp"
#include "models/cluster/demand.hpp"

namespace joulesim {

// With more free, it finds no less room. Backfill's promises rest on that.
class Binder {
 public:
  // `free` must have the memory that the tasks need in all.
  Binder(const Demand& demand, PoolId pool, const Parts& free);

  // The most tasks that fit, up to `limit`.
  [[nodiscard]] std::int32_t room(std::int32_t limit);
  // Nothing unless room(tasks) is `tasks`.
  [[nodiscard]] std::optional<Parts> bind(std::int32_t tasks, Bytes memory);

 private:
  [[nodiscard]] CoreFit::LocalMemory local_memory() const;
  [[nodiscard]] std::optional<GpuMask> choose_gpus(std::int32_t tasks);
  [[nodiscard]] std::optional<Parts> choose_cores(CellMask zone, std::int32_t tasks);
  [[nodiscard]] std::optional<Parts> follow_pattern(std::int32_t tasks) const;
  [[nodiscard]] std::vector<Bytes> lay_memory(const CoreSet& cores, Bytes memory) const;

  const Demand& demand_;
  const Topology& topology_;
  const Parts& free_;
  const Affinity& affinity_;
  const GpuWish& gpu_wish_;
  CoreFit cores_;
  std::optional<GpuFit> gpus_;
};

}  // namespace joulesim
