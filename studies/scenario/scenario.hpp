// A scenario, checked as far as it can be before any trace is read.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "policies/registry.hpp"
#include "studies/scenario/applications.hpp"
#include "studies/scenario/check.hpp"
#include "studies/scenario/grid.hpp"
#include "studies/scenario/power.hpp"
#include "studies/scenario/queues.hpp"
#include "studies/scenario/tags.hpp"
#include "studies/scenario/workload.hpp"

namespace joulesim {

struct Scenario {
  // Paths in `given` are relative to `folder`. `starting_tags` stand in for the tag database.
  Scenario(Setting given, const std::string& folder, std::optional<std::vector<EnergyTag>> starting_tags = {});

  // Every file that a run of it reads.
  [[nodiscard]] std::vector<std::string> input_paths() const;

  Setting settings;  // With defaults filled in.
  Notes notes;
  std::optional<InputRecord> file;      // None for bare traces.
  std::vector<InputRecord> site_files;  // Those that it names beside its traces.
  std::uint64_t seed;
  std::optional<TimeZone> zone;  // None: the trace's, or UTC.
  PolicyChoices policies;
  TagPlan tags;
  ApplicationRules applications;
  std::optional<CapPlan> cap;
  std::optional<GridPlan> grid;
  std::vector<Pool> pools;  // Empty: to be inferred.
  QueuePlan queues;
  Duration cycle;  // See State.
  std::optional<Duration> bin;
  std::optional<Duration> usage_bin;
  Duration slowdown_bound;
  CheckPlan check;
  WorkloadPlan workload;
};

// By its name, or else by its first line: a table header or an assignment. A pipe cannot be looked into twice.
bool is_scenario(const std::string& path);

// Those of [sweep], which only `sweep` reads further.
inline constexpr std::array<std::string_view, 9> sweep_keys{"vary",  "sample", "pareto", "submit_options", "replicas",
                                                            "shake", "seed",   "warmup", "drain"};

// A scenario as it was written, before any check.
struct ScenarioText {
  Setting settings;
  std::string folder;
  std::optional<InputRecord> file;

  [[nodiscard]] Scenario scenario() const;
};

// `inputs` is one scenario file, or any number of traces. Each of `overrides` is "KEY=VALUE".
ScenarioText read_scenario_text(std::vector<std::string> inputs, std::span<const std::string> overrides);
Scenario load_scenario(std::vector<std::string> inputs, std::span<const std::string> overrides);

// True under the priority policy `recorded`.
bool follows_record(const Setting& settings);

}  // namespace joulesim
