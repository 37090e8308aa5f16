// The event loop.
#include "sim/simulation.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "sim/execution.hpp"
#include "sim/scheduler.hpp"
#include "sim/simgrid/clock.hpp"

namespace joulesim {

class Simulation::Engine final : public Control {
 public:
  Engine(const SimulationInput& input, Notes& notes)
      : state(input.cluster, input.workload.jobs, input.tags, input.cycle),
        speed_(input.cluster, input.workload, input.applications, input.policies),
        execution_(state, speed_, Estimator(input.workload, input.policies), audience_, input.bin),
        scheduler_(state, speed_, execution_, input.policies, audience_, notes),
        clock_(state.now) {
    add(input.policies.make<Sleep>(state, notes));
  }

  [[nodiscard]] const SpeedModel& speed() const { return speed_; }
  [[nodiscard]] const FrequencyControl& frequencies() const { return scheduler_.frequencies(); }

  [[nodiscard]] Scheduler& scheduler() { return scheduler_; }
  [[nodiscard]] const Execution& execution() const { return execution_; }

  void add(std::unique_ptr<PowerObserver> observer) { execution_.add(std::move(observer)); }
  void add(std::unique_ptr<Gate> gate) { scheduler_.add_gate(std::move(gate)); }

  void add(std::unique_ptr<Process> process) {
    audience_.add(*process);
    processes_.emplace_back(std::move(process))->begin(*this);
  }

  void advance_to(Time time) {
    for (Time next = next_instant(); next != never && next <= time; next = next_instant()) {
      move_clock(next);
      execution_.end_due_runs();
      carry_out_requests();
      ring_timers();
      carry_out_requests();
      admit_arrivals();
      carry_out_requests();
      scheduler_.run_pass();  // A zero-length job or a request from here brings this instant round again.
    }
    if (time != never && time > state.now) move_clock(time);
  }

  Records finish() {
    advance_to(never);
    while (state.runs.size() > 0) {
      execution_.stop(state.timeline.steps().begin()->second.runs.front()->job, JobState::unfinished,
                      "was never resumed");
    }
    scheduler_.give_up();
    return execution_.finish();
  }

  State state;

 private:
  Time next_instant() {
    const Time arrival = next_arrival();
    if (arrival == never && execution_.pending() == 0 && state.runs.size() == 0) return never;
    if (!requests_.empty()) return state.now;
    return std::min(
        {arrival, execution_.next_end(), scheduler_.next_recall(), timers_.empty() ? never : timers_.begin()->first});
  }

  [[nodiscard]] Time next_arrival() const {
    return arriving_.value < state.jobs.all.size() ? state.jobs[arriving_].submit : never;
  }

  void move_clock(Time time) {
    clock_.advance_to(time);
    state.now = time;
  }

  void ring_timers() {
    while (!timers_.empty() && timers_.begin()->first == state.now)
      timers_.extract(timers_.begin()).mapped()->on_timer();
  }

  void admit_arrivals() {
    for (; next_arrival() == state.now; ++arriving_) {
      execution_.submit(arriving_);
      scheduler_.enqueue(arriving_);
    }
  }

  void carry_out_requests() {
    while (!requests_.empty()) {
      for (const auto& request : std::exchange(requests_, {})) request();
    }
  }

  void wake_at(Time time, Process& process) override { timers_.emplace(std::max(time, state.now), &process); }
  void set_frequency(JobId job, PoolId pool, Frequency frequency) override {
    requests_.emplace_back([=, this] { execution_.set_frequency(job, pool, frequency); });
  }
  void set_pace(JobId job, double pace) override {
    requests_.emplace_back([=, this] { execution_.set_pace(job, pace); });
  }
  void set_conditions(JobId job, Conditions conditions) override {
    requests_.emplace_back([job, own = std::move(conditions), this] { execution_.set_conditions(job, own); });
  }
  void set_earliest_end(JobId job, Time time) override {
    requests_.emplace_back([=, this] { execution_.set_earliest_end(job, time); });
  }
  void suspend(JobId job) override {
    requests_.emplace_back([=, this] { execution_.set_suspended(job, true); });
  }
  void resume(JobId job) override {
    requests_.emplace_back([=, this] { execution_.set_suspended(job, false); });
  }
  void requeue(JobId job) override {
    requests_.emplace_back([=, this] {
      if (execution_.requeue(job)) scheduler_.enqueue(job);
    });
  }
  void kill(JobId job, std::string reason) override {
    requests_.emplace_back([job, why = std::move(reason), this] { execution_.stop(job, JobState::killed, why); });
  }
  void set_host_state(HostId host, HostState host_state) override {
    requests_.emplace_back([=, this] { execution_.set_host_state(host, host_state); });
  }

  SpeedModel speed_;
  Audience audience_;
  Execution execution_;
  Scheduler scheduler_;
  Clock clock_;
  JobId arriving_;
  std::vector<std::unique_ptr<Process>> processes_;
  std::multimap<Time, Process*> timers_;  // Equal times ring in the order in which they were set.
  std::vector<std::function<void()>> requests_;
};

Simulation::Simulation(const SimulationInput& input, Notes& notes) : engine_(std::make_unique<Engine>(input, notes)) {}
Simulation::~Simulation() = default;
const State& Simulation::state() const { return engine_->state; }
const SpeedModel& Simulation::speed() const { return engine_->speed(); }
const FrequencyControl& Simulation::frequencies() const { return engine_->frequencies(); }
const Shares* Simulation::shares() const { return engine_->scheduler().shares(); }
Standings Simulation::standings() { return engine_->scheduler().standings(); }
const IdVector<JobId, JobRecord>& Simulation::jobs_so_far() const { return engine_->execution().jobs_so_far(); }
void Simulation::add(std::unique_ptr<PowerObserver> observer) { engine_->add(std::move(observer)); }
void Simulation::add(std::unique_ptr<Gate> gate) { engine_->add(std::move(gate)); }
void Simulation::add(std::unique_ptr<Process> process) { engine_->add(std::move(process)); }
void Simulation::advance_to(Time time) { engine_->advance_to(time); }
Records Simulation::finish() { return engine_->finish(); }

}  // namespace joulesim
