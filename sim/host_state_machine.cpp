#include "sim/host_state_machine.hpp"

#include <algorithm>
#include <utility>

namespace joulesim {
namespace {

bool is_asleep(PowerState state) { return state == PowerState::suspend || state == PowerState::off; }

Watts mean_power(Joules energy, Duration time) { return Watts{energy.value / to_seconds(time)}; }

}  // namespace

HostStateMachine::HostStateMachine(const State& state, Execution& execution, Sleep& policy)
    : state_(state), execution_(execution), policy_(policy), random_{state.seed, HostRandom::Of::resume} {}

void HostStateMachine::begin(Control& control) {
  control_ = &control;
  for (const PoolId id : state_.cluster.pools().ids()) {
    const auto& cloud = state_.cluster.pool(id).cloud;
    if (!cloud) continue;
    edit(state_.cluster.hosts(id), [via = &cloud->cycle](HostId /*host*/, Machine& machine) {
      machine = {.state = PowerState::off, .via = via};
    });
  }
}

void HostStateMachine::put_to_sleep(HostRange hosts, const SleepState& via, Duration least) {
  edit(hosts, [&](HostId host, Machine& machine) {
    if (machine.state != PowerState::on || !state_.free_resources.is_idle(host)) return;
    machine = {PowerState::suspending, false,
               machine.close_reasons,  &via,
               state_.now + via.down,  state_.now + std::max(via.down, least)};
  });
}

void HostStateMachine::wake(HostRange hosts) {
  edit(hosts, [&](HostId host, Machine& machine) {
    if (machine.wanted || (machine.state != PowerState::suspending && !is_asleep(machine.state))) return;
    machine.wanted = true;
    machine.not_before = std::max(state_.now, machine.not_before);
    if (!state_.cluster.pool(state_.cluster.pool_of(host)).cloud)
      machine.not_before = policy_.admit_wake(machine.not_before);
  });
}

// A staged job is requeued if one of its hosts closes, unless jobs caused the closing (`unit` or `busy`).
void HostStateMachine::set_closed(HostRange hosts, CloseReason close_reason, bool closed) {
  causes_.resize(state_.hosts.size());
  edit(hosts, [&](HostId host, Machine& machine) {
    std::uint32_t& causes = causes_[host][static_cast<std::size_t>(close_reason)];
    causes = closed ? causes + 1 : std::max(causes, 1U) - 1;
    machine.close_reasons.set(close_reason, causes > 0);
  });
  if (!closed || close_reason == CloseReason::unit || close_reason == CloseReason::busy ||
      !execution_.has_staged_runs())
    return;
  for (const RunningJob* run : jobs_running_on(state_, hosts)) {
    if (run->awaiting_boot) control_->requeue(run->job);
  }
}

void HostStateMachine::on_start(const RunningJob& run) {
  if (!run.awaiting_boot) return;
  if (given_.empty()) control_->wake_at(state_.now, *this);
  for (const AllocationChunk& chunk : run.allocation) given_.push_back(chunk.hosts);
}

void HostStateMachine::on_timer() {
  for (const HostRange hosts : given_) wake(hosts);
  given_.clear();
  while (!due_.empty() && due_.begin()->first <= state_.now) {
    edit(due_.extract(due_.begin()).mapped(), [](HostId /*host*/, Machine& /*machine*/) {});
  }
}

// Applies `edit_one` and any due transitions. Adjacent hosts that reach the same state are published as one range.
template <class Edit>
void HostStateMachine::edit(HostRange hosts, Edit edit_one) {
  if (machines_.empty()) {
    machines_.resize(state_.hosts.size());
    resumes_.resize(state_.hosts.size());
  }
  HostRange alike;
  for (const HostId host : hosts) {
    Machine& machine = machines_[host];
    const Machine before = machine;
    edit_one(host, machine);
    while (step(host, machine)) {
    }
    if (machine == before) continue;
    if (alike.size() == 0 || alike.last != host || machine != machines_[alike.first] ||
        state_.cluster.pool_of(host) != state_.cluster.pool_of(alike.first)) {
      publish(std::exchange(alike, {host, host}));
    }
    ++alike.last;
  }
  publish(alike);
}

// Makes one transition. Returns false if none is due.
bool HostStateMachine::step(HostId host, Machine& machine) {
  const Time now = state_.now;
  if (machine.state == PowerState::on) return false;
  const SleepState& via = *machine.via;
  if (is_asleep(machine.state)) {
    if (!machine.wanted || machine.not_before > now) return false;
    machine = {PowerState::resuming, false, machine.close_reasons, &via, now + via.up};
    return true;
  }
  if (machine.until > now) return false;
  if (machine.state == PowerState::suspending) {
    machine.state = via.name == "off" ? PowerState::off : PowerState::suspend;
    return true;
  }
  const bool resumed = machine.state == PowerState::resuming;
  const bool fails = resumed && via.resume_failure > 0 && random_.uniform(host, resumes_[host]++) < via.resume_failure;
  if (resumed) execution_.count_resume(host, fails);
  machine = fails ? Machine{PowerState::restarting, false, machine.close_reasons, &via, now + via.down + via.up}
                  : Machine{.close_reasons = machine.close_reasons};
  return true;
}

void HostStateMachine::publish(HostRange hosts) {
  if (hosts.size() == 0) return;
  const Machine& machine = machines_[hosts.first];
  Time next = machine.state == PowerState::on ? never : machine.until;
  if (is_asleep(machine.state)) next = machine.wanted ? machine.not_before : never;
  if (next != never) {
    if (!due_.contains(next)) control_->wake_at(next, *this);
    due_.emplace(next, hosts);
  }
  execution_.set_host_state(hosts, state_of(machine, state_.cluster.pool(state_.cluster.pool_of(hosts.first))));
}

HostState HostStateMachine::state_of(const Machine& machine, const Pool& pool) {
  using Mode = HostState::Mode;
  HostState state{.power_state = machine.state, .close_reasons = machine.close_reasons};
  if (machine.close_reasons.has(CloseReason::absent) || machine.close_reasons.has(CloseReason::down)) {
    state.mode = Mode::away;
    return state;
  }
  if (machine.state == PowerState::on) {
    state.mode = machine.close_reasons.any() ? Mode::closed : Mode::open;
    return state;
  }
  const SleepState& via = *machine.via;
  const bool rising = machine.state == PowerState::resuming || machine.state == PowerState::restarting;
  state.mode = Mode::transition;
  if (is_asleep(machine.state)) {
    state.mode = pool.cloud ? Mode::away : Mode::asleep;
    state.power = via.power;
  } else if (machine.state == PowerState::restarting) {
    state.power = mean_power(via.down_energy + via.up_energy, via.down + via.up);
  } else {
    state.power = rising ? mean_power(via.up_energy, via.up) : mean_power(via.down_energy, via.down);
  }
  const WakeClass resting = pool.cloud ? WakeClass::remote : WakeClass::asleep;
  if (!machine.close_reasons.any()) state.dormant = rising || machine.wanted ? WakeClass::waking : resting;
  state.bound_until = rising ? machine.until : machine.not_before;
  state.boot = rising ? Duration{} : via.up;
  return state;
}

}  // namespace joulesim
