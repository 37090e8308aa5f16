#include "models/binding/gpu_fit.hpp"

#include <algorithm>
#include <bit>

#include "models/topology/subsets.hpp"

namespace joulesim {

GpuFit::GpuFit(const Topology& topology, const GpuModel& model, const GpuWish& wish, const Parts& free)
    : topology_(topology), model_(model), wish_(wish), gpus_(free.gpus.size()) {
  if (!model.answers_to(wish.model, wish.model_memory)) return;
  for (std::size_t gpu = 0; gpu < gpus_; ++gpu) {
    if (const auto candidate = consider(gpu, free.gpus[gpu])) candidates_.push_back(*candidate);
  }
  std::ranges::stable_sort(candidates_, {}, &Candidate::rank);
}

// The smallest that has the compute slices and the memory.
std::optional<GpuPart> GpuFit::instance_on(std::size_t gpu, MigSlices free) const {
  for (const MigProfile& profile : mig_profiles) {
    if (profile.compute != wish_.mig || (model_.memory && profile.memory_on(*model_.memory) < wish_.memory)) continue;
    MigSlices slices = model_.mig_on_demand ? profile.place_in(free) : MigSlices{};
    for (const MigInstance& fixed : model_.fixed_instances(gpu)) {
      if (slices == 0 && fixed.profile == &profile && (fixed.slices & ~free) == 0) slices = fixed.slices;
    }
    if (slices != 0) return GpuPart{.slices = slices, .compute = static_cast<std::int8_t>(profile.compute)};
  }
  return std::nullopt;
}

// Instances go to the fullest GPU, which keeps others whole.
std::optional<GpuFit::Candidate> GpuFit::consider(std::size_t gpu, const GpuPart& free) const {
  if (wish_.mig > 0) {
    const auto part = instance_on(gpu, free.slices);
    if (!part || !free.holds(*part)) return std::nullopt;
    return Candidate{gpu, *part, std::popcount(free.slices)};
  }
  const GpuPart part{.seats = wish_.shared ? 1 : GpuPart::all_seats, .memory = model_.memory ? wish_.memory : Bytes{}};
  if (!model_.fixed_instances(gpu).empty() || !free.holds(part)) return std::nullopt;
  return Candidate{gpu, part, wish_.fullest_first ? free.seats : -free.seats};
}

std::optional<GpuMask> GpuFit::choose(std::int64_t count, const std::function<bool(GpuMask)>& accept) const {
  std::vector<GpuMask> each(candidates_.size());
  std::ranges::transform(candidates_, each.begin(), [](const Candidate& one) { return GpuMask::of(one.gpu); });
  return first_union<GpuTag>(each, static_cast<std::size_t>(count),
                             [&](GpuMask set) { return (!wish_.linked || topology_.are_linked(set)) && accept(set); });
}

std::vector<GpuPart> GpuFit::parts_of(GpuMask chosen) const {
  std::vector<GpuPart> parts(gpus_);
  for (const Candidate& candidate : candidates_) {
    if (chosen.has(candidate.gpu)) parts[candidate.gpu] = candidate.part;
  }
  return parts;
}

}  // namespace joulesim
