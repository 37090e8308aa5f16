// One run of a workload on a cluster. It can be advanced to any instant and inspected there.
#pragma once

#include <memory>
#include <optional>

#include "models/energy/application.hpp"
#include "models/notes.hpp"
#include "models/records.hpp"
#include "policies/frequency/control.hpp"
#include "policies/process.hpp"
#include "policies/registry.hpp"
#include "sim/energy/power_observer.hpp"
#include "sim/gates/gate.hpp"
#include "sim/speed_model.hpp"

namespace joulesim {

// All of it must outlive the simulation.
struct SimulationInput {
  const Cluster& cluster;
  const Workload& workload;
  const Applications& applications;
  const PolicyChoices& policies;
  const TagBook& tags;          // A process may add to it.
  std::optional<Duration> bin;  // The width of the series' bins, if the user chose one.
  Duration cycle{};             // See State.
};

// Only one may exist at a time, as only one SimGrid engine can.
class Simulation {
 public:
  Simulation(const SimulationInput& input, Notes& notes);
  ~Simulation();

  [[nodiscard]] const State& state() const;
  [[nodiscard]] const SpeedModel& speed() const;
  [[nodiscard]] const FrequencyControl& frequencies() const;
  // Those of the priority policy. Null if it has none.
  [[nodiscard]] const Shares* shares() const;
  [[nodiscard]] const IdVector<JobId, JobRecord>& jobs_so_far() const;
  // Every waiting job, those in the queue first and in order, with the priority policy's figures.
  Standings standings();

  // Before the first advance.
  void add(std::unique_ptr<Gate> gate);
  void add(std::unique_ptr<Process> process);
  void add(std::unique_ptr<PowerObserver> observer);

  // Does everything that happens up to and at `time`.
  void advance_to(Time time);
  // Runs to the end. Call it once.
  Records finish();

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace joulesim
