// Turns the events of runs into what they use each second, for whoever keeps accounts of that.
#pragma once

#include <optional>
#include <utility>

#include "models/shares/shares.hpp"
#include "policies/listener.hpp"

namespace joulesim {

struct Draw {
  double cores = 0;
  double cores_held = 0;  // More, for an exclusive job.
  double cpu_load = 0;
  double gpus = 0;
  Bytes memory;  // As requested.
  Watts power;   // As the job is charged.

  Draw(const Run& run, const State& state)
      : cpu_load(run.cpu_load), power(charged_power(state.cluster, run.allocation, true)) {
    const Request& request = state.jobs.request(run.job);
    const std::int64_t hosts = hosts_used(run.allocation);
    cores = request.cores;
    cores_held = static_cast<double>(joulesim::cores_held(run.allocation));
    gpus = static_cast<double>(request.gpus_on(hosts));
    memory = request.memory_per_core * request.cores + request.memory_per_host * hosts;
  }

  [[nodiscard]] double of(Charge charge) const {
    switch (charge) {
      case Charge::core_time: return cores;
      case Charge::held_time: return cores_held;
      case Charge::cpu_time: return cpu_load;
      case Charge::energy: break;
    }
    return power.value;
  }
};

// What a busy core is charged, in the mean over the cluster at its default frequencies.
inline Watts mean_core_power(const Cluster& cluster) {
  Watts all;
  for (const Pool& pool : cluster.pools()) all += pool.level_at(pool.default_frequency)->busy * pool.count;
  return all / static_cast<double>(cluster.cores());
}

// Pools with unlimited memory count as having none.
inline double bytes_of_memory(const Cluster& cluster) {
  double bytes = 0;
  for (const Pool& pool : cluster.pools())
    bytes += static_cast<double>(pool.memory.value_or(Bytes{}).value) * pool.count;
  return bytes;
}

// `Base` is a Listener. A suspended job uses nothing.
template <class Base>
class Metered : public Base {
 public:
  void on_start(const Run& run) override { open(run); }
  void on_end(const Run& run) override { close(run); }
  void on_pace_change(const Run& run) override {
    close(run);
    open(run);
  }

 protected:
  template <class... Arguments>
  explicit Metered(const State& state, Arguments&&... for_base)
      : Base(std::forward<Arguments>(for_base)...), metered_(state) {}

  // The run begins (`sign` 1) or ceases (-1) to draw so much.
  virtual void charge(const Run& run, const Draw& draw, int sign) = 0;

 private:
  void open(const Run& run) {
    draws_.grow_to(run.slot);
    if (!run.suspended) charge(run, draws_[run.slot].emplace(run, metered_), 1);
  }

  void close(const Run& run) {
    if (const auto draw = std::exchange(draws_[run.slot], std::nullopt)) charge(run, *draw, -1);
  }

  const State& metered_;
  IdVector<RunSlot, std::optional<Draw>> draws_;
};

}  // namespace joulesim
