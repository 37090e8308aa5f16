// How much of something is free from now on, as steps.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "models/cluster/cluster.hpp"

namespace joulesim {

inline void lower(std::int64_t& amount, std::int64_t to) { amount = std::min(amount, to); }
inline void lower(Portion& amount, const Portion& to) { amount.lower_to(to); }

// `Amount` is a count of cores, or a Portion. No time that it is given may lie before its first step.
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

  // For building it up: `time` is no earlier than the last step.
  void release(Time time, const Amount& amount) {
    if (time != steps_.back().from) steps_.push_back({time, steps_.back().free});
    steps_.back().free += amount;
  }

  // `from` is before `to`, which may be `never`.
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
