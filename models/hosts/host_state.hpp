// A host at one instant: its power state, why it is closed, and how soon it could run a job.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "models/units.hpp"

namespace joulesim {

enum class PowerState : std::uint8_t { on, suspending, suspend, off, resuming, restarting };

// Why a host takes no new jobs. The first that holds gives its status.
enum class Closure : std::uint8_t {
  absent,  // Not yet added, or retired and empty.
  down,
  unreachable,
  lim,
  returning,  // To its cloud provider.
  power,      // Suspended by an administrator.
  retired,
  admin,
  lock,
  window,
  unit,  // An exclusive job has its compute unit.
  busy,
};
inline constexpr std::size_t closure_count = static_cast<std::size_t>(Closure::busy) + 1;

class Closures {
 public:
  [[nodiscard]] bool any() const { return bits_ != 0; }
  [[nodiscard]] bool has(Closure closure) const { return (bits_ & bit(closure)) != 0; }
  void set(Closure closure, bool holds) {
    bits_ = static_cast<std::uint16_t>(holds ? bits_ | bit(closure) : bits_ & ~bit(closure));
  }
  bool operator==(const Closures&) const = default;

 private:
  static unsigned bit(Closure closure) { return 1U << static_cast<unsigned>(closure); }
  std::uint16_t bits_ = 0;
};

// Hosts are given to jobs in this order.
enum class Tier : std::uint8_t { awake, waking, asleep, remote, none };

struct HostState {
  enum class Mode : std::uint8_t {
    open,        // On, and takes jobs.
    closed,      // On, and only finishes the jobs that it has.
    asleep,      // Runs nothing, and draws `power`.
    transition,  // Likewise, on its way down or up.
    away,        // Down, or not in the cluster. It draws nothing.
  };

  Mode mode = Mode::open;
  Watts power;
  PowerState power_state = PowerState::on;
  Closures closures;
  Tier dormant = Tier::none;  // For a host that is not on, but that a job can be given and wait for:
  Time bound_until;           // it begins no boot before then,
  Duration boot{};            // and that takes so long.

  bool operator==(const HostState&) const = default;
  [[nodiscard]] bool is_on() const { return mode == Mode::open || mode == Mode::closed; }
  [[nodiscard]] Tier tier() const { return mode == Mode::open ? Tier::awake : dormant; }
  [[nodiscard]] Time ready(Time now) const { return is_on() ? now : std::max(now, bound_until) + boot; }
};

std::string_view to_text(PowerState state);
// As `bhosts -w` words it, but without closed_Full and closed_Excl, which follow from the host's jobs.
std::string_view status_of(const HostState& state, bool in_cloud);

}  // namespace joulesim
