// The power state machine of every host, and the reasons for which it is closed.
//
//     on -> suspending -> suspend or off -> resuming -> on
//                                                   \-> restarting -> on
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "models/hosts/chance.hpp"
#include "policies/policy.hpp"
#include "sim/execution.hpp"

namespace joulesim {

// No transition is cut short. A job that is given a host wakes it.
class HostKeeper final : public Process {
 public:
  HostKeeper(const State& state, Execution& execution, Sleep& policy);

  // See Control.
  void put_to_sleep(HostRange hosts, const SleepState& via, Duration least);
  void wake(HostRange hosts);
  void set_closed(HostRange hosts, Closure closure, bool closed);

  void begin(Control& control) override;
  [[nodiscard]] bool repeats() const override { return true; }
  void on_start(const Run& run) override;
  void on_timer() override;

 private:
  struct Machine {
    PowerState state = PowerState::on;
    bool wanted = false;  // It resumes as soon as it may.
    Closures closures;
    const SleepState* via = nullptr;
    Time until;       // The end of its transition.
    Time not_before;  // Of its resume.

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
  Chance chance_;
  IdVector<HostId, Machine> machines_;  // These are empty until something happens to a host.
  IdVector<HostId, std::uint32_t> resumes_;
  IdVector<HostId, std::array<std::uint32_t, closure_count>> causes_;
  std::multimap<Time, HostRange> due_;
  std::vector<HostRange> given_;  // To jobs, in the last pass.
};

}  // namespace joulesim
