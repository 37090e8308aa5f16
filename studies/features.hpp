// Where features plug into a simulation: what each needs while it runs, and what each leaves in the result.
#pragma once

#include <optional>

#include "results/result.hpp"
#include "sim/simulation.hpp"
#include "studies/scenario/scenario.hpp"

namespace joulesim {

class Features {
 public:
  // Gives the result's jobs their tags, and what follows from those and from the frequency policy.
  Features(Scenario& scenario, Result& result);

  [[nodiscard]] SimulationInput input() const;
  void plug_into(Simulation& simulation);
  // After the simulation.
  void finish(const Simulation& simulation);

 private:
  void plug_in_what_ifs(Simulation& simulation);
  void plug_in_inside(Simulation& simulation);
  void plug_in_cap(Simulation& simulation);
  void plug_in_grid(Simulation& simulation);

  // In frequency_features.cpp.
  void prepare_tags();
  void make_governed_jobs_exclusive();
  void finish_frequencies();
  void review_tags();

  Scenario& scenario_;
  Result& result_;
  TagBook tags_;
  std::optional<Grid> grid_;
};

}  // namespace joulesim
