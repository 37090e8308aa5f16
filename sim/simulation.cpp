// The event loop.
#include "sim/simulation.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "models/interrupt.hpp"
#include "sim/energy/afterwards.hpp"
#include "sim/execution.hpp"
#include "sim/hosts/host_keeper.hpp"
#include "sim/scheduler.hpp"
#include "sim/simgrid/clock.hpp"
#include "sim/timers.hpp"

namespace joulesim {

class Simulation::Engine final : public Control {
 public:
  Engine(const SimulationInput& input, Notes& notes)
      : state(input.cluster, input.workload.jobs, input.tags, input.cycle, input.zone, input.seed),
        speed_(input.cluster, input.workload, input.applications, input.policies),
        execution_(state, speed_, Estimator(input.workload, input.policies), audience_, input.bin),
        scheduler_(state, speed_, execution_, input.policies, audience_, notes),
        clock_(state.now),
        arrivals_(std::make_unique<FixedArrivals>(state.jobs)) {
    auto sleep = input.policies.make<Sleep>(state, notes);
    auto keeper = std::make_unique<HostKeeper>(state, execution_, *sleep);
    keeper_ = keeper.get();
    add(std::move(keeper));
    add(std::move(sleep));
  }

  [[nodiscard]] const SpeedModel& speed() const { return speed_; }
  [[nodiscard]] const FrequencyControl& frequencies() const { return scheduler_.frequencies(); }

  [[nodiscard]] Scheduler& scheduler() { return scheduler_; }
  [[nodiscard]] const Execution& execution() const { return execution_; }

  void add(std::unique_ptr<PowerObserver> observer) { execution_.add(std::move(observer)); }

  void add(std::unique_ptr<Process> process) {
    audience_.add(*process);
    if (process->watches_queue()) watchers_.push_back(process.get());
    processes_.emplace_back(std::move(process))->begin(*this);
  }

  void set(std::unique_ptr<Arrivals> arrivals) { audience_.add(*(arrivals_ = std::move(arrivals))); }

  void go_through(Time instant) {
    stop_if_interrupted();
    move_clock(instant);
    execution_.end_due_runs();
    carry_out_requests();
    timers_.ring(state.now);
    carry_out_requests();
    execution_.launch_due_runs();
    admit_arrivals();
    carry_out_requests();
    run_pass();  // A zero-length job or a request from here brings this instant round again.
  }

  void advance_to(Time time) {
    for (Time next = next_instant(); next != never && next <= time; next = next_instant()) go_through(next);
    if (time != never && time > state.now) move_clock(time);
  }

  void advance_to_submit(JobId job) {
    while (arriving_ <= job) go_through(next_instant());
    advance_to(state.now);
  }

  Records finish() {
    advance_to(never);
    const bool all_over = is_over();
    if (!all_over) scheduler_.blame_for_standstill();
    for (const Run* run : runs_on(state, state.cluster.hosts()))
      execution_.stop(run->job, JobState::unfinished, "was never resumed");
    scheduler_.give_up();
    Records records = execution_.finish();
    note_afterwards(state.cluster, all_over ? rest() : std::vector<HostStateRecord>{}, records);
    return records;
  }

  [[nodiscard]] bool is_over() const { return all_came() && execution_.pending() == 0 && state.runs.size() == 0; }

  Time next_instant() {
    const Time next = next_event();
    if (next != never || all_came()) return next;
    arrivals_->stop_waiting();
    return next_event();
  }

  State state;

 private:
  Time next_event() {
    constexpr Duration patience = std::chrono::days{366};
    if (is_over() && !resting_) return never;
    if (!requests_.empty()) return state.now;
    const Time next = std::min({next_arrival(), execution_.next_end(), scheduler_.next_recall()});
    const Time timer = std::min(timers_.next(), scheduler_.next_timer());
    if (next != never || timers_.any_dated()) {
      stalled_since_ = never;
    } else {
      stalled_since_ = std::min(stalled_since_, state.now);
      if (timer > stalled_since_ + patience) return never;
    }
    return std::min(next, timer);
  }

  // What the hosts go on to do without any job.
  std::vector<HostStateRecord> rest() {
    resting_ = true;
    advance_to(state.now + rest_followed);
    return execution_.take_host_states();
  }

  [[nodiscard]] bool all_came() const { return arriving_.value == state.jobs.all.size(); }
  [[nodiscard]] Time next_arrival() const { return all_came() ? never : arrivals_->time_of(arriving_); }

  void move_clock(Time time) {
    clock_.advance_to(time);
    state.now = time;
  }

  void run_pass() {
    if (!scheduler_.run_pass()) return;
    for (Process* watcher : watchers_) watcher->on_pass(scheduler_);
  }

  void admit_arrivals() {
    for (; next_arrival() == state.now; ++arriving_) {
      arrivals_->settle(arriving_);
      execution_.submit(arriving_);
      scheduler_.enqueue(arriving_);
    }
  }

  void carry_out_requests() {
    while (!requests_.empty()) {
      for (const auto& request : std::exchange(requests_, {})) request();
    }
  }

  void wake_at(Time time, Process& process) override { timers_.set(std::max(time, state.now), process); }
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
  void set_stopped(JobId job, Stop cause, bool stopped) override {
    requests_.emplace_back([=, this] { execution_.set_stopped(job, cause, stopped); });
  }
  void requeue(JobId job) override {
    requests_.emplace_back([=, this] {
      if (execution_.requeue(job)) scheduler_.enqueue(job);
    });
  }
  void kill(JobId job, std::string reason) override {
    requests_.emplace_back([job, why = std::move(reason), this] { execution_.stop(job, JobState::killed, why); });
  }
  void lose(JobId job, std::string_view reason) override {
    requests_.emplace_back([=, this] { execution_.lose(job, reason); });
  }
  void put_to_sleep(HostRange hosts, const SleepState& via, Duration least) override {
    requests_.emplace_back([=, this, &via] { keeper_->put_to_sleep(hosts, via, least); });
  }
  void wake(HostRange hosts) override {
    requests_.emplace_back([=, this] { keeper_->wake(hosts); });
  }
  void set_closed(HostRange hosts, Closure closure, bool closed) override {
    requests_.emplace_back([=, this] { keeper_->set_closed(hosts, closure, closed); });
  }
  void set_host_state(HostId host, HostState host_state) override {
    requests_.emplace_back([=, this] { execution_.set_host_state({host, host + 1}, host_state); });
  }

  SpeedModel speed_;
  Audience audience_;
  Execution execution_;
  Scheduler scheduler_;
  Clock clock_;
  std::unique_ptr<Arrivals> arrivals_;
  JobId arriving_;
  std::vector<std::unique_ptr<Process>> processes_;
  std::vector<Process*> watchers_;
  HostKeeper* keeper_ = nullptr;
  Timers timers_;
  Time stalled_since_ = never;  // From then on, only repeating timers have been left.
  bool resting_ = false;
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
std::vector<Reservation> Simulation::reservations() { return engine_->scheduler().reservations(); }
IdVector<HostId, Joules> Simulation::energy_so_far() const { return engine_->execution().energy_so_far(); }
std::string_view Simulation::reason(const JobRecord& job) const { return engine_->execution().reason(job); }
Time Simulation::next_instant() { return engine_->next_instant(); }
bool Simulation::is_over() const { return engine_->is_over(); }
void Simulation::add_gate(Gate& gate) { engine_->scheduler().add_gate(gate); }
void Simulation::add_process(std::unique_ptr<Process> process) { engine_->add(std::move(process)); }
void Simulation::add_observer(std::unique_ptr<PowerObserver> observer) { engine_->add(std::move(observer)); }
void Simulation::advance_to(Time time) { engine_->advance_to(time); }
void Simulation::advance_to_submit(JobId job) { engine_->advance_to_submit(job); }
void Simulation::set(std::unique_ptr<Arrivals> arrivals) { engine_->set(std::move(arrivals)); }
Records Simulation::finish() { return engine_->finish(); }

Hindrance Simulation::hindrance(JobId job) {
  if (state().runs.find(job) != nullptr) return {Cause::boot, "it has its hosts, and some are not yet up"};
  return engine_->scheduler().hindrance(job);
}

}  // namespace joulesim
