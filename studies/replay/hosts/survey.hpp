// Every host at the instant of a replay, in LSF's terms.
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
  std::vector<const Run*> users;
  Bytes reserved;
  bool exclusive = false;
  bool split = false;  // By MIG.
};

struct HostView {
  HostId id;
  std::string name;
  const Pool* pool = nullptr;
  HostState state;
  std::string_view status;  // In full.
  bool is_member = true;    // False for one that is not, or no longer, in the cluster.
  std::int32_t max_slots = 0;
  std::int32_t free_slots = 0;
  SlotCounts tasks;
  SlotCounts slots;  // With those that jobs only keep from others.
  double busy_cores = 0;
  Bytes reserved_memory;
  Watts power;
  Joules energy;
  std::optional<Parts> taken;  // Where jobs are bound.
  std::vector<GpuView> gpus;
  const Lease* lease = nullptr;  // Its last, in a cloud.
  std::int32_t exits = 0;        // Of failed jobs, within the pool's exit_rate.within.

  // False while LSF would have no load figures for it.
  [[nodiscard]] bool reports_load() const { return state.is_on() && !state.closures.has(Closure::lim); }
  [[nodiscard]] std::optional<Bytes> free_memory() const {
    return pool->memory ? std::optional(*pool->memory - reserved_memory) : std::nullopt;
  }
  [[nodiscard]] bool is_exceptional() const { return pool->rules.exit_rate && exits > pool->rules.exit_rate; }
};

// It points into the replay.
struct Survey {
  const State& state;
  const Result& result;
  IdVector<HostId, HostView> hosts;
};

// Advances the replay. Throws InputError if the run is over by its instant.
Survey survey_hosts(Replay& replay);

}  // namespace joulesim
