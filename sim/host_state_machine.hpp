// The power state machine of every host, and the reasons for which it is closed.
//
//     on -> suspending -> suspend or off -> resuming -> on
//                                                   \-> restarting -> on
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "models/hosts/host_random.hpp"
#include "policies/policy.hpp"
#include "sim/execution.hpp"

namespace joulesim {

// A transition always runs to its end. A sleeping host wakes when it is allocated to a job.
class HostStateMachine final : public Process {
 public:
  HostStateMachine(const State& state, Execution& execution, Sleep& policy);

  // See Control.
  void put_to_sleep(HostRange hosts, const SleepState& via, Duration least);
  void wake(HostRange hosts);
  void set_closed(HostRange hosts, CloseReason close_reason, bool closed);

  void begin(Control& control) override;
  [[nodiscard]] bool repeats() const override { return true; }
  void on_start(const RunningJob& run) override;
  void on_timer() override;

 private:
  struct Machine {
    PowerState state = PowerState::on;
    bool wanted = false;  // A wake-up was requested, so the host resumes as soon as it may.
    CloseReasons close_reasons;
    const SleepState* via = nullptr;
    Time until;       // When the current transition ends.
    Time not_before;  // The earliest time at which the host may begin to resume.

    bool operator==(const Machine&) const = default;
  };

  template <class Edit>
  void edit(HostRange hosts, Edit edit_one);
  bool step(HostId host, Machine& machine);
  void publish(HostRange hosts);
  [[nodiscard]] static HostState state_of(const Machine& machine, const Pool& pool);

  const State& state_;
  Execution& execution_;
  Sleep& policy_;
  Control* control_ = nullptr;
  HostRandom random_;
  IdVector<HostId, Machine> machines_;  // This and the next two are empty until a host first changes.
  IdVector<HostId, std::uint32_t> resumes_;
  IdVector<HostId, std::array<std::uint32_t, close_reason_count>> causes_;
  std::multimap<Time, HostRange> due_;
  std::vector<HostRange> given_;  // Hosts allocated to staged jobs in the last pass, which are yet to be woken.
};

}  // namespace joulesim
