#include "models/state/timeline.hpp"

#include <algorithm>

#include "base/spare_entries.hpp"

namespace joulesim {

Timeline::Release Timeline::first_release_of(std::int64_t cores) const {
  while (cores_listed_ < cores && !unlisted_.empty()) list_up_to(next_horizon());
  while (cores_before_finger_ >= cores) cores_before_finger_ -= (--finger_)->second.cores;
  for (; finger_ != steps_.end(); ++finger_) {
    const std::int64_t released = cores_before_finger_ + finger_->second.cores;
    if (released >= cores) return {finger_->first, released};
    cores_before_finger_ = released;
  }
  return {never, cores_before_finger_};
}

void Timeline::add(const RunningJob& run) {
  if (places_.size() <= run.slot.value) places_.resize(run.slot.value + 1);
  places_[run.slot] = {steps_.end(), unlisted_.size(), cores_held(run.allocation)};
  const Unlisted entry{run.expected_end, &run, run.slot};
  if (entry.end <= horizon_) return list(entry);
  unlisted_.push_back(entry);
}

void Timeline::list(const Unlisted& entry) const {
  Place& place = places_[entry.slot];
  place.step = find_or_reuse(steps_, spare_, entry.end);
  Step& step = place.step->second;
  place.index = step.running.size();
  step.running.push_back(entry.run);
  step.cores += place.cores;
  cores_listed_ += place.cores;
  if (before_finger(entry.end)) cores_before_finger_ += place.cores;
}

void Timeline::list_up_to(Time horizon) const {
  horizon_ = horizon;
  std::size_t kept = 0;
  for (const Unlisted& entry : unlisted_) {
    if (entry.end <= horizon) {
      list(entry);
    } else {
      places_[entry.slot].index = kept;
      unlisted_[kept++] = entry;
    }
  }
  unlisted_.resize(kept);
}

// Picks a horizon that covers about an eighth of the unlisted jobs, so that scanning all of them is worth the cost.
Time Timeline::next_horizon() const {
  constexpr std::size_t samples = 8;
  Time least = never;
  for (std::size_t at = 0; at < samples; ++at) least = std::min(least, unlisted_[at * unlisted_.size() / samples].end);
  return least;
}

void Timeline::remove(const RunningJob& run) {
  const auto [step, index, cores] = places_[run.slot];
  if (step == steps_.end()) {
    places_[unlisted_.back().slot].index = index;
    unlisted_[index] = unlisted_.back();
    unlisted_.pop_back();
    return;
  }
  std::vector<const RunningJob*>& running = step->second.running;
  places_[running.back()->slot].index = index;
  running[index] = running.back();
  running.pop_back();
  step->second.cores -= cores;
  cores_listed_ -= cores;
  if (before_finger(step->first)) cores_before_finger_ -= cores;
  if (!running.empty()) return;
  if (finger_ == step) ++finger_;
  spare_.push_back(steps_.extract(step));
}

}  // namespace joulesim
