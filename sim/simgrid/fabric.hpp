// The network as a SimGrid platform, which routes flows between switches and shares its links among them.
#pragma once

#include <memory>

#include "models/cluster/network.hpp"

namespace joulesim {

using FlowId = Id<struct FlowTag>;

// It must live within the life of a Clock. A flow goes on until it is closed: the caller counts its bytes, since
// SimGrid's run_until neither returns at a completion nor keeps to the microsecond.
class Fabric {
 public:
  explicit Fabric(const Network& network);
  ~Fabric();

  // Between two switches that hosts hang on. It sends nothing until it is given a bound.
  FlowId open(SwitchId from, SwitchId to);
  // Zero pauses it.
  void set_bound(FlowId flow, Bandwidth bound);
  void close(FlowId flow);

  // Brings the rates up to date: max-min fair shares, within the bounds.
  void solve();
  [[nodiscard]] Bandwidth rate(FlowId flow) const;

 private:
  struct Platform;
  std::unique_ptr<Platform> platform_;
};

}  // namespace joulesim
