#include "models/state/timeline.hpp"

#include <iterator>

#include "models/spare_entries.hpp"

namespace joulesim {

Timeline::Release Timeline::first_release_of(std::int64_t cores) const {
  while (cores_before_finger_ >= cores) cores_before_finger_ -= (--finger_)->second.cores;
  for (; finger_ != steps_.end(); ++finger_) {
    const std::int64_t released = cores_before_finger_ + finger_->second.cores;
    if (released >= cores) return {finger_->first, released};
    cores_before_finger_ = released;
  }
  return {never, cores_before_finger_};
}

void Timeline::add(const Run& run) {
  const auto step = find_or_reuse(steps_, spare_, run.expected_end);
  const std::int64_t cores = cores_held(run.allocation);
  if (places_.size() <= run.slot.value) places_.resize(run.slot.value + 1);
  places_[run.slot] = {step, step->second.runs.size(), cores};
  step->second.runs.push_back(&run);
  step->second.cores += cores;
  if (before_finger(run.expected_end)) cores_before_finger_ += cores;
}

void Timeline::remove(const Run& run) {
  const auto [step, index, cores] = places_[run.slot];
  std::vector<const Run*>& runs = step->second.runs;
  places_[runs.back()->slot].index = index;
  runs[index] = runs.back();
  runs.pop_back();
  step->second.cores -= cores;
  if (before_finger(step->first)) cores_before_finger_ -= cores;
  if (!runs.empty()) return;
  if (finger_ == step) ++finger_;
  spare_.push_back(steps_.extract(step));
}

}  // namespace joulesim
