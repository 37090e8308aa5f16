// The parameters of lsb.params and lsb.queues that govern dispatch.
#pragma once

#include <optional>
#include <vector>

#include "policies/registry.hpp"

namespace joulesim::lsf {

struct QueueDispatch {
  Duration accept_interval{};
  Duration new_job_delay{};
  std::optional<Duration> reserve_time;  // Set if the queue's jobs reserve slots.
  bool reserves_memory = false;
  bool backfills = false;

  bool operator==(const QueueDispatch&) const = default;
};

struct DispatchParameters {
  explicit DispatchParameters(const Setup& setup);
  static std::vector<Parameter> declared();

  // OpenLava and volclava descend from an LSF that had no scheduling daemon of its own.
  bool has_older_rules = false;
  Duration turn{};  // The time between dispatch turns. Zero for one at every event.
  IdVector<OwnerId, QueueDispatch> queue_of;
};

}  // namespace joulesim::lsf
