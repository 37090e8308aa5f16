// What governs a pool's hosts beside their hardware: sleep states, LSF's lsb.hosts, and the terms of a cloud.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/hosts/week_windows.hpp"

namespace joulesim {

// A low-power state, and what it takes to enter (down) and leave (up) it.
struct SleepState {
  std::string name;
  Watts power;
  Duration down{};
  Joules down_energy;
  Duration up{};
  Joules up_energy;
  double resume_failure = 0;  // The chance that a resume ends in a restart, which takes both transitions again.
};

// What becomes of a job whose host is taken away.
enum class Fate : std::uint8_t { requeue, lost };

// LSF's loadSched. A host beyond one of them is closed_Busy.
struct LoadThresholds {
  std::optional<double> run_queue;  // r1m: busy cores.
  std::optional<double> use;        // ut: busy cores over all.
  std::optional<Bytes> memory;      // mem: the least that must be free.

  [[nodiscard]] bool any() const { return run_queue || use || memory; }
  // Those that such a host is beyond.
  [[nodiscard]] LoadThresholds exceeded(double busy_cores, std::int32_t cores, Bytes free) const {
    constexpr double rounding = 1e-6;
    return {run_queue < busy_cores - rounding ? run_queue : std::nullopt,
            use < (busy_cores - rounding) / cores ? use : std::nullopt, memory > free ? memory : std::nullopt};
  }
};

struct HostRules {
  std::optional<std::int32_t> max_slots;       // MAX
  std::optional<std::int32_t> slots_per_user;  // JL/U
  WeekWindows dispatch_window;
  LoadThresholds load;
  std::optional<std::int32_t> exit_rate;  // More failed jobs than this within the duration close the host.
  Duration exit_rate_duration = std::chrono::minutes{5};
  std::optional<Duration> exit_rate_reopen;
};

struct CloudTerms {
  SleepState cycle;  // Up is the provisioning, and down the return.
  Duration idle_time = std::chrono::hours{1};
  std::optional<Duration> max_ttl;
  std::optional<Duration> reclaim_mean;
  Duration notice = std::chrono::minutes{2};
  Fate jobs = Fate::requeue;
  double price_per_hour = 0;
  Duration billing = std::chrono::hours{1};  // Time is paid in whole steps of this.
  std::string provider = "cloud";
};

}  // namespace joulesim
