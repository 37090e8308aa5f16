// Chooses among the GPUs of one host.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "models/binding/affinity_request.hpp"
#include "models/binding/bound_devices.hpp"
#include "models/cluster/gpu.hpp"

namespace joulesim {

class GpuFit {
 public:
  GpuFit(const Topology& topology, const GpuModel& model, const GpuRequest& gpu_request, const BoundDevices& free);

  // The number of GPUs that individually satisfy the request.
  [[nodiscard]] std::int32_t candidates() const { return static_cast<std::int32_t>(candidates_.size()); }
  // Returns the best set of `count` GPUs that `accept` approves and that is connected by NVLink if requested.
  [[nodiscard]] std::optional<GpuMask> choose(std::int64_t count, const std::function<bool(GpuMask)>& accept) const;
  // Returns what the job would hold of each GPU of the host, if it were given the `chosen` GPUs.
  [[nodiscard]] std::vector<GpuShare> devices_of(GpuMask chosen) const;

 private:
  struct Candidate {
    std::size_t gpu = 0;
    GpuShare part;
    std::int32_t rank = 0;
  };

  [[nodiscard]] std::optional<GpuShare> instance_on(std::size_t gpu, MigSlices free) const;
  [[nodiscard]] std::optional<Candidate> consider(std::size_t gpu, const GpuShare& free) const;

  const Topology& topology_;
  const GpuModel& model_;
  const GpuRequest& request_;
  std::size_t gpus_;
  std::vector<Candidate> candidates_;  // Best first.
};

}  // namespace joulesim
