// What the sleep policies share: each host goes to sleep once it has been idle for long enough.
#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "policies/registry.hpp"
#include "policies/sleep/wake_ahead.hpp"

namespace joulesim {

// Jobs wake the hosts that they are given. This wakes those that a reservation will need, and spare ones.
class IdleSleep : public Sleep {
 public:
  static constexpr Duration no_timeout = Duration::max();
  static Parameter state_parameter();

  void begin(Control& control) override;
  [[nodiscard]] bool watches_queue() const final { return true; }
  [[nodiscard]] bool repeats() const final { return true; }
  void on_start(const Run& run) final;
  void on_end(const Run& run) final;
  void on_host_change(HostRange hosts) override;
  void on_pass(QueueView& queue) final;
  void on_timer() override;

 protected:
  explicit IdleSleep(const Setup& setup);

  // Asked when the host falls idle.
  [[nodiscard]] virtual Duration timeout(HostId host) const = 0;
  // Asked when that has run out: now, or the time at which to ask again.
  virtual Time admit_sleep(HostId /*host*/) { return state_.now; }
  // From the start of its way down to the earliest start of its way up.
  [[nodiscard]] virtual Duration least_sleep(HostId /*host*/) const { return {}; }

  [[nodiscard]] virtual bool acts_outside_dispatch_windows() const { return true; }

  // So many idle hosts of those stay awake. With `refill`, others wake when jobs take them. A host is in one such set.
  void keep_spare(const IdVector<HostId, std::uint8_t>& hosts, std::int32_t count, bool refill);
  // Null for a pool that does not sleep.
  [[nodiscard]] const SleepState* state_of(PoolId pool) const { return states_[pool]; }
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] Control& control() const { return *control_; }
  void ring_at(Time time);

 private:
  struct Due {
    Time time;
    HostRange hosts;

    bool operator>(const Due& other) const {
      return time != other.time ? time > other.time : hosts.first > other.hosts.first;
    }
  };

  struct Spares {
    std::int32_t wanted = 0;
    bool refill = false;
    std::int32_t count = 0;
    std::vector<HostId> kept;  // Their time has run out.
  };

  struct Host {
    Time due = never;  // While it is idle and awake.
    bool idle = false;
    bool spare = false;
    std::int32_t spares = -1;  // Its place in spares_.
  };

  void refresh(HostRange hosts);
  void set_spare(HostId host, bool spare);
  void put_off(HostId host, Time time);
  void flush();
  void send_to_sleep(const Due& due);
  void review_spares();

  const State& state_;
  Control* control_ = nullptr;
  IdVector<PoolId, const SleepState*> states_;
  WakeAhead ahead_;
  IdVector<HostId, Host> hosts_;
  std::priority_queue<Due, std::vector<Due>, std::greater<>> dues_;
  Due open_due_{never, {}};  // Neighbours join it before it is queued.
  std::vector<Spares> spares_;
  Time alarm_ = never;
};

}  // namespace joulesim
