// The watts of the cloud hosts that jobs are given. The cluster counts them only after the pass, from their request on.
#pragma once

#include <set>

#include "models/state/state.hpp"

namespace joulesim {

class NewLeases {
 public:
  explicit NewLeases(const State& state) : state_(state) {}

  // Of those that were given out and that the cluster does not count yet.
  [[nodiscard]] Watts uncounted() const;
  // What these hosts would add to that.
  [[nodiscard]] Watts added_by(const Allocation& allocation) const;
  void add(const Allocation& allocation);

 private:
  template <class Visit>
  void for_each_new(const Allocation& allocation, Visit visit) const;
  [[nodiscard]] Watts power_of(HostId host) const;

  const State& state_;
  std::set<HostId> given_;
  Time given_at_ = never;
};

}  // namespace joulesim
