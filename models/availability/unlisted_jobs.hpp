// The running jobs that an index has yet to list. An index catches up only when it is read, so a job that starts and
// ends in between costs it nothing.
#pragma once

#include <cstdint>
#include <vector>

#include "models/state/running_job.hpp"

namespace joulesim {

class UnlistedJobs {
 public:
  bool is_in_use = false;  // Until the index is first read, nothing is noted here.

  void add(RunningSlot slot) {
    if (!is_in_use) return;
    places_.grow_to(slot) = static_cast<std::uint32_t>(slots_.size());
    slots_.push_back(slot);
  }

  // Returns false if the job has been listed, so that the index must remove it.
  bool remove(RunningSlot slot) {
    if (!is_in_use) return true;
    const std::uint32_t place = places_[slot];
    if (place >= slots_.size() || slots_[place] != slot) return false;
    places_[slots_[place] = slots_.back()] = place;
    slots_.pop_back();
    return true;
  }

  template <class List>
  void list_all(List list) {
    for (const RunningSlot slot : slots_) list(slot);
    slots_.clear();
  }

 private:
  std::vector<RunningSlot> slots_;
  IdVector<RunningSlot, std::uint32_t> places_;
};

}  // namespace joulesim
