// A sleep policy asks only for what exists, and lets time go on.
#include <cmath>

#include "policies/outside/checked.hpp"

namespace joulesim {
namespace {

class CheckedSleep final : public Checked<Sleep>, private Control {
 public:
  using Checked::Checked;

  void begin(Control& control) override {
    control_ = &control;
    guard({}, [&] { policy().begin(*this); });
  }

  void on_start(const Run& run) override {
    calls_ = 0;
    Checked::on_start(run);
  }

  void on_timer() override {
    guard({}, [&] {
      count_call();
      policy().on_timer();
    });
  }

  void on_pass(QueueView& queue) override {
    guard({}, [&] {
      count_call();
      policy().on_pass(queue);
    });
  }

  // Whatever the policy says, its timers do not keep a stuck cluster going for ever.
  [[nodiscard]] bool repeats() const override { return true; }
  [[nodiscard]] bool watches_queue() const override {
    return guard({}, [&] { return policy().watches_queue(); });
  }

  Time admit_wake(Time earliest) override {
    return guard({}, [&] {
      const Time time = policy().admit_wake(earliest);
      if (time >= earliest && time <= latest_time) return time;
      throw Misconduct({}, "admitted a host's resume too early, or never", "Return `earliest` or a later time.");
    });
  }

 private:
  void count_call() {
    const std::size_t most_at_an_instant = 100'000 + state().cluster.hosts().size();
    if (std::exchange(called_at_, state().now) != state().now) calls_ = 0;
    if (++calls_ > most_at_an_instant)
      throw Misconduct({}, "keeps time from going on", "Each request brings another pass: do not repeat it there.");
  }

  void require_hosts(HostRange hosts) const {
    if (hosts.first > hosts.last || hosts.last > state().cluster.hosts().last)
      throw Misconduct({}, "named hosts that do not exist", "Stay within Cluster::hosts().");
  }

  void require_pace(JobId job, double pace) const {
    require_known(state(), job);
    if (!(pace > 0) || std::isinf(pace))
      throw Misconduct(job, "set a pace that is not positive", "1 means unhindered.");
  }

  [[nodiscard]] JobId known(JobId job) const {
    require_known(state(), job);
    return job;
  }

  void wake_at(Time time, Process& process) override {
    if (time > state().now) require_later(state(), time);
    if (time != never) control_->wake_at(time, &process == &policy() ? *this : process);
  }

  void set_frequency(JobId job, PoolId pool, Frequency frequency) override {
    concerning(known(job), [&] { require_frequency(state().cluster.pools().at(pool.value), frequency); });
    control_->set_frequency(job, pool, frequency);
  }

  void set_pace(JobId job, double pace) override {
    require_pace(job, pace);
    control_->set_pace(job, pace);
  }

  void set_conditions(JobId job, Conditions conditions) override {
    require_pace(job, conditions.pace);
    control_->set_conditions(job, std::move(conditions));
  }

  void set_earliest_end(JobId job, Time time) override { control_->set_earliest_end(known(job), time); }
  void set_stopped(JobId job, Stop cause, bool stopped) override { control_->set_stopped(known(job), cause, stopped); }
  void requeue(JobId job) override { control_->requeue(known(job)); }
  void kill(JobId job, std::string reason) override { control_->kill(known(job), std::move(reason)); }
  void lose(JobId job, std::string_view reason) override { control_->lose(known(job), reason); }

  void put_to_sleep(HostRange hosts, const SleepState& via, Duration least) override {
    require_hosts(hosts);
    for (const HostId host : hosts) {
      const Pool& pool = state().cluster.pool(state().cluster.pool_of(host));
      if (std::ranges::any_of(pool.sleep_states, [&](const SleepState& any) { return &any == &via; })) continue;
      throw Misconduct({}, "chose a sleep state that pool " + pool.name + " lacks", "Use one of its sleep_states.");
    }
    control_->put_to_sleep(hosts, via, least);
  }

  void wake(HostRange hosts) override {
    require_hosts(hosts);
    control_->wake(hosts);
  }

  void set_closed(HostRange hosts, Closure closure, bool closed) override {
    require_hosts(hosts);
    control_->set_closed(hosts, closure, closed);
  }

  void set_host_state(HostId host, HostState host_state) override {
    require_hosts({host, host + 1});
    control_->set_host_state(host, host_state);
  }

  Control* control_ = nullptr;
  Time called_at_ = never;
  std::size_t calls_ = 0;  // At that instant, since the last start.
};

}  // namespace

std::unique_ptr<Listener> checked_sleep(const PolicyInfo& policy, const Setup& setup) {
  return std::make_unique<CheckedSleep>(policy, setup);
}

}  // namespace joulesim
