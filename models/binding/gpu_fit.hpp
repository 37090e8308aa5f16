// Chooses among the GPUs of one host.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "models/binding/parts.hpp"
#include "models/binding/wishes.hpp"
#include "models/cluster/gpu.hpp"

namespace joulesim {

class GpuFit {
 public:
  GpuFit(const Topology& topology, const GpuModel& model, const GpuWish& wish, const Parts& free);

  // The GPUs that could each serve the job.
  [[nodiscard]] std::int32_t candidates() const { return static_cast<std::int32_t>(candidates_.size()); }
  // The best set of so many that is linked, if it must be, and that `accept` takes.
  [[nodiscard]] std::optional<GpuMask> choose(std::int64_t count, const std::function<bool(GpuMask)>& accept) const;
  // What the job would hold, for each GPU of the host.
  [[nodiscard]] std::vector<GpuPart> parts_of(GpuMask chosen) const;

 private:
  struct Candidate {
    std::size_t gpu = 0;
    GpuPart part;
    std::int32_t rank = 0;
  };

  [[nodiscard]] std::optional<GpuPart> instance_on(std::size_t gpu, MigSlices free) const;
  [[nodiscard]] std::optional<Candidate> consider(std::size_t gpu, const GpuPart& free) const;

  const Topology& topology_;
  const GpuModel& model_;
  const GpuWish& wish_;
  std::size_t gpus_;
  std::vector<Candidate> candidates_;  // Best first.
};

}  // namespace joulesim
