// An availability profile: the free amount of a resource from now on, as a step function of time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "models/cluster/cluster.hpp"

namespace joulesim {

inline void lower(std::int64_t& amount, std::int64_t to) { amount = std::min(amount, to); }
inline void lower(HostResources& amount, const HostResources& to) { amount.lower_to(to); }

// `Amount` is a count of cores or a HostResources. No time argument may lie before the first step.
template <class Amount>
class Profile {
 public:
  struct Step {
    Time from;
    Amount free;
  };

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

  // The index of the step that holds at `time`.
  [[nodiscard]] std::size_t step_at(Time time) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(steps_, time, {}, &Step::from) - steps_.begin()) - 1;
  }

  [[nodiscard]] Amount least(Time from, Time to) const {
    std::size_t step = step_at(from);
    Amount least = steps_[step].free;
    for (++step; step < steps_.size() && steps_[step].from < to; ++step) lower(least, steps_[step].free);
    return least;
  }

  void reset(Time now, const Amount& free) { steps_.assign(1, {now, free}); }

  // Adds `amount` from `time` on, while the profile is being built. `time` must not precede the last step.
  void release(Time time, const Amount& amount) {
    if (time != steps_.back().from) steps_.push_back({time, steps_.back().free});
    steps_.back().free += amount;
  }

  // Subtracts `amount` during [from, to). `from` must be before `to`, which may be `never`.
  void take(Time from, Time to, const Amount& amount) {
    change(from, to, [&](Amount& free) { free -= amount; });
  }

  void give_back(Time from, Time to, const Amount& amount) {
    change(from, to, [&](Amount& free) { free += amount; });
  }

 private:
  template <class Edit>
  void change(Time from, Time to, Edit edit) {
    const std::size_t first = split_at(from);
    const std::size_t last = to == never ? steps_.size() : split_at(to);
    for (std::size_t step = first; step < last; ++step) edit(steps_[step].free);
    join_at(last);
    join_at(first);
  }

  auto iterator_at(std::size_t step) { return steps_.begin() + static_cast<std::ptrdiff_t>(step); }

  std::size_t split_at(Time time) {
    const std::size_t step = step_at(time);
    if (steps_[step].from == time) return step;
    steps_.insert(iterator_at(step + 1), {time, steps_[step].free});
    return step + 1;
  }

  void join_at(std::size_t step) {
    if (step > 0 && step < steps_.size() && steps_[step].free == steps_[step - 1].free) steps_.erase(iterator_at(step));
  }

  std::vector<Step> steps_;
};

}  // namespace joulesim
