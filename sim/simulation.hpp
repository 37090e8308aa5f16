// One run of a workload on a cluster. It can be advanced to any instant and inspected there.
#pragma once

#include <concepts>
#include <memory>
#include <optional>

#include "models/energy/application.hpp"
#include "models/notes.hpp"
#include "models/records.hpp"
#include "policies/frequency/control.hpp"
#include "policies/process.hpp"
#include "policies/registry.hpp"
#include "sim/arrivals/arrivals.hpp"
#include "sim/energy/power_observer.hpp"
#include "sim/gates/gate.hpp"
#include "sim/hindrance.hpp"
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
  TimeZone zone;
  std::uint64_t seed = 1;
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
  std::vector<Reservation> reservations();
  [[nodiscard]] IdVector<HostId, Joules> energy_so_far() const;
  // What keeps a job that was submitted, and neither runs nor is over, from running.
  Hindrance hindrance(JobId job);
  // Why a job that is over is not `done`.
  [[nodiscard]] std::string_view reason(const JobRecord& job) const;
  // When something next happens, or `never`.
  Time next_instant();
  // True if no job runs, waits or is yet to come.
  [[nodiscard]] bool is_over() const;

  // Before the first advance.
  template <class Feature>
  void add(std::unique_ptr<Feature> feature) {
    if constexpr (std::derived_from<Feature, Gate>) add_gate(*feature);
    if constexpr (std::derived_from<Feature, Process>) {
      add_process(std::move(feature));
    } else {
      add_observer(std::move(feature));
    }
  }

  // Likewise. Without it, jobs come as the workload says.
  void set(std::unique_ptr<Arrivals> arrivals);

  // Does everything that happens up to and at `time`.
  void advance_to(Time time);
  // The same up to the instant at which a job gets this number.
  void advance_to_submit(JobId job);
  // Runs to the end. Call it once.
  Records finish();

 private:
  void add_gate(Gate& gate);
  void add_process(std::unique_ptr<Process> process);
  void add_observer(std::unique_ptr<PowerObserver> observer);

  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace joulesim
