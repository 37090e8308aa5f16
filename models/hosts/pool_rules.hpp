// A pool's settings other than its hardware: sleep states, the limits of LSF's lsb.hosts, and a cloud provider's terms.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/hosts/week_windows.hpp"

namespace joulesim {

// A low-power state, with the time and energy needed to enter it (down) and to leave it (up).
struct SleepState {
  std::string name;
  Watts power;
  Duration down{};
  Joules down_energy;
  Duration up{};
  Joules up_energy;
  double resume_failure = 0;  // The probability that a resume fails and the host restarts, repeating both transitions.
};

// What becomes of a job whose host is taken away.
enum class EvictionAction : std::uint8_t { requeue, lost };

// LSF's loadSched thresholds. A host that exceeds any threshold is closed_Busy.
struct LoadThresholds {
  std::optional<double> run_queue;  // r1m: the most busy cores.
  std::optional<double> use;        // ut: the highest fraction of the cores that may be busy.
  std::optional<Bytes> memory;      // mem: the least memory that must be free.

  [[nodiscard]] bool any() const { return run_queue || use || memory; }
  // Returns only the thresholds that a host with this load exceeds.
  [[nodiscard]] LoadThresholds exceeded(double busy_cores, std::int32_t cores, Bytes free) const {
    constexpr double rounding = 1e-6;
    return {run_queue < busy_cores - rounding ? run_queue : std::nullopt,
            use < (busy_cores - rounding) / cores ? use : std::nullopt, memory > free ? memory : std::nullopt};
  }
};

struct HostRules {
  std::optional<std::int32_t> max_slots;       // LSF's MAX: the job slots of each host.
  std::optional<std::int32_t> slots_per_user;  // LSF's JL/U: the most slots that one user may have on a host.
  std::int64_t weight = 1;                     // Slurm's Weight: hosts with a lower one are taken first.
  WeekWindows dispatch_window;
  LoadThresholds load;
  std::optional<std::int32_t> exit_rate;  // A host closes if more jobs than this fail within `exit_rate_duration`.
  Duration exit_rate_duration = std::chrono::minutes{5};
  std::optional<Duration> exit_rate_reopen;
};

struct CloudTerms {
  SleepState cycle;  // The up transition provisions a host, and the down transition returns it.
  Duration idle_time = std::chrono::hours{1};
  std::optional<Duration> max_ttl;
  std::optional<Duration> reclaim_mean;
  Duration notice = std::chrono::minutes{2};
  EvictionAction jobs = EvictionAction::requeue;
  double price_per_hour = 0;
  Duration billing = std::chrono::hours{1};  // Billed time is rounded up to a multiple of this.
  std::string provider = "cloud";
};

}  // namespace joulesim
