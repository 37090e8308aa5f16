#include "models/binding/gpu_fit.hpp"

#include <algorithm>
#include <bit>

#include "models/topology/subsets.hpp"

namespace joulesim {

GpuFit::GpuFit(const Topology& topology, const GpuModel& model, const GpuRequest& gpu_request, const BoundDevices& free)
    : topology_(topology), model_(model), request_(gpu_request), gpus_(free.gpus.size()) {
  if (!model.answers_to(gpu_request.model, gpu_request.model_memory)) return;
  for (std::size_t gpu = 0; gpu < gpus_; ++gpu) {
    if (const auto candidate = consider(gpu, free.gpus[gpu])) candidates_.push_back(*candidate);
  }
  std::ranges::stable_sort(candidates_, {}, &Candidate::rank);
}

// Returns the smallest available MIG instance with the requested compute slices and enough memory.
std::optional<GpuShare> GpuFit::instance_on(std::size_t gpu, MigSlices free) const {
  for (const MigProfile& profile : mig_profiles) {
    if (profile.compute != request_.mig || (model_.memory && profile.memory_on(*model_.memory) < request_.memory))
      continue;
    MigSlices slices = model_.mig_on_demand ? profile.place_in(free) : MigSlices{};
    for (const MigInstance& fixed : model_.fixed_instances(gpu)) {
      if (slices == 0 && fixed.profile == &profile && (fixed.slices & ~free) == 0) slices = fixed.slices;
    }
    if (slices != 0) return GpuShare{.slices = slices, .compute = static_cast<std::int8_t>(profile.compute)};
  }
  return std::nullopt;
}

// MIG instances go to the fullest GPU, which keeps the other GPUs whole.
std::optional<GpuFit::Candidate> GpuFit::consider(std::size_t gpu, const GpuShare& free) const {
  if (request_.mig > 0) {
    const auto part = instance_on(gpu, free.slices);
    if (!part || !free.holds(*part)) return std::nullopt;
    return Candidate{gpu, *part, std::popcount(free.slices)};
  }
  const GpuShare part{.seats = request_.shared ? 1 : GpuShare::all_seats,
                      .memory = model_.memory ? request_.memory : Bytes{}};
  if (!model_.fixed_instances(gpu).empty() || !free.holds(part)) return std::nullopt;
  return Candidate{gpu, part, request_.fullest_first ? free.seats : -free.seats};
}

std::optional<GpuMask> GpuFit::choose(std::int64_t count, const std::function<bool(GpuMask)>& accept) const {
  std::vector<GpuMask> each(candidates_.size());
  std::ranges::transform(candidates_, each.begin(), [](const Candidate& one) { return GpuMask::of(one.gpu); });
  return first_union<GpuTag>(each, static_cast<std::size_t>(count), [&](GpuMask set) {
    return (!request_.linked || topology_.are_linked(set)) && accept(set);
  });
}

std::vector<GpuShare> GpuFit::devices_of(GpuMask chosen) const {
  std::vector<GpuShare> devices(gpus_);
  for (const Candidate& candidate : candidates_) {
    if (chosen.has(candidate.gpu)) devices[candidate.gpu] = candidate.part;
  }
  return devices;
}

}  // namespace joulesim
