// The base class for policies that choose only by a job's energy tag: its time and energy at each frequency.
#pragma once

#include <algorithm>
#include <ranges>
#include <vector>

#include "policies/registry.hpp"

namespace joulesim {

class ByTag : public FrequencyPolicy {
 public:
  explicit ByTag(const State& state)
      : state_(state), chosen_(state.jobs.tag_keys.size() * state.cluster.pools().size()) {}

  // A job without a usable tag runs at the default.
  Frequency choose(JobId job, PoolId pool) final {
    const TagId tag = state_.jobs[job].tag;
    const Curve* curve = state_.tags.predicted_curve(tag, pool);
    if (curve == nullptr) return state_.cluster.pool(pool).default_frequency;
    Frequency& chosen = chosen_[tag.value * state_.cluster.pools().size() + pool.value];
    if (chosen == Frequency{}) chosen = choose_by(*curve, pool);
    return chosen;
  }

  [[nodiscard]] bool is_settled(JobId job) const final {
    const TagId tag = state_.jobs[job].tag;
    const auto is_predicted = [&](std::size_t pool) {
      return state_.tags.predicted_curve(tag, PoolId{pool}) != nullptr;
    };
    return tag == TagId{} ||
           std::ranges::all_of(std::views::iota(std::size_t{0}, state_.cluster.pools().size()), is_predicted);
  }

  [[nodiscard]] std::string reason(JobId job, PoolId pool) const final {
    return state_.tags.predicted_curve(state_.jobs[job].tag, pool) != nullptr
               ? "the policy went by its energy tag"
               : "it had no usable energy tag when it started, and so runs at the default frequency";
  }

 private:
  [[nodiscard]] virtual Frequency choose_by(const Curve& curve, PoolId pool) const = 0;

  const State& state_;
  std::vector<Frequency> chosen_;  // Cached choices, by tag and pool.
};

}  // namespace joulesim
