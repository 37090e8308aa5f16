// The state of every host at the instant of a replay, in the terms of LSF's bhosts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "studies/replay/replay.hpp"

namespace joulesim {

struct SlotCounts {
  std::int64_t run = 0;
  std::int64_t system_suspended = 0;
  std::int64_t user_suspended = 0;
  std::int64_t reserved = 0;

  [[nodiscard]] std::int64_t all() const { return run + system_suspended + user_suspended + reserved; }
  SlotCounts operator+(const SlotCounts& other) const {
    return {run + other.run, system_suspended + other.system_suspended, user_suspended + other.user_suspended,
            reserved + other.reserved};
  }
};

struct GpuView {
  std::vector<const RunningJob*> users;
  Bytes reserved;
  bool exclusive = false;
  bool split = false;  // True if the GPU is partitioned into MIG instances.
};

struct HostView {
  HostId id;
  std::string name;
  const Pool* pool = nullptr;
  HostState state;
  std::string_view status;  // The long form of LSF's status, such as "closed_Full".
  bool is_member = true;    // False for a host that is not yet, or no longer, in the cluster.
  std::int32_t max_slots = 0;
  std::int32_t free_slots = 0;
  const SlotExport* exported_to = nullptr;
  std::int32_t exported_slots = 0;  // The two counts above leave them out.
  SlotCounts tasks;
  SlotCounts slots;  // Unlike `tasks`, this includes the slots that jobs block without using them.
  double busy_cores = 0;
  Bytes reserved_memory;
  Watts power;
  Joules energy;
  std::optional<BoundDevices> taken;  // The devices in use. Set only if the cluster binds jobs.
  std::vector<GpuView> gpus;
  const Lease* lease = nullptr;  // The latest lease of a cloud host.
  std::int32_t exits = 0;        // The number of jobs that failed here within the pool's exit_rate.within.

  // False while LSF would report no load indices for the host.
  [[nodiscard]] bool reports_load() const { return state.is_on() && !state.close_reasons.has(CloseReason::lim); }
  [[nodiscard]] std::optional<Bytes> free_memory() const {
    return pool->memory ? std::optional(*pool->memory - reserved_memory) : std::nullopt;
  }
  [[nodiscard]] bool is_exceptional() const { return pool->rules.exit_rate && exits > pool->rules.exit_rate; }
};

// A Survey points into the Replay, which must outlive it.
struct Survey {
  const State& state;
  const Result& result;
  IdVector<HostId, HostView> hosts;
};

// Advances the replay to its instant. Throws InputError if that instant is after the end of the run.
Survey survey_hosts(Replay& replay);

}  // namespace joulesim
