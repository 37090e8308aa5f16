// The reservations in a profile, by job. One that is in here never moves in memory.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/availability/need.hpp"

namespace joulesim {

class PlannedRuns {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  // In no particular order.
  [[nodiscard]] std::span<const std::unique_ptr<PlannedRun>> all() const { return std::span(runs_).first(size_); }

  [[nodiscard]] const PlannedRun* find(JobId job) const {
    const std::uint32_t place = job.value < places_.size() ? places_[job] : 0;
    return place < size_ && runs_[place]->need.job == job ? runs_[place].get() : nullptr;
  }

  const PlannedRun& add(PlannedRun run) {
    if (size_ == runs_.size()) runs_.push_back(std::make_unique<PlannedRun>());
    places_.grow_to(run.need.job) = size_;
    return *runs_[size_++] = std::move(run);
  }

  PlannedRun remove(JobId job) {
    const std::uint32_t place = places_[job];
    std::swap(runs_[place], runs_[--size_]);
    places_[runs_[place]->need.job] = place;
    return std::move(*runs_[size_]);
  }

  void clear() { size_ = 0; }

 private:
  std::vector<std::unique_ptr<PlannedRun>> runs_;  // Those from `size_` on are kept to save allocations.
  std::uint32_t size_ = 0;
  IdVector<JobId, std::uint32_t> places_;
};

}  // namespace joulesim
