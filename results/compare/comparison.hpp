// Runs set against the first of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/compare/sample.hpp"
#include "results/compare/statistics.hpp"

namespace joulesim {

// How the runs of a comparison or a check are made and measured.
struct Method {
  std::int32_t replicas = 0;
  Duration shake = std::chrono::minutes{1};
  std::optional<std::uint64_t> seed;  // Of the shakes. None: that of the first side's scenario.
  Trim trim;
};

struct Side {
  std::string name;
  FinishedRun run;
  Samples samples;
};

enum class Finding : std::uint8_t { same, better, worse, inconclusive };
std::string_view to_text(Finding finding);

// `a` and `b` cover the common window of the two runs. With replicas, they are means over them.
struct Change {
  std::string metric;
  double a = 0;
  double b = 0;
  Estimate difference;  // Its interval covers both blocks and replicas. There is none without blocks.
  Finding verdict = Finding::same;
  std::int32_t blocks = 0;
  std::int32_t blocks_won = 0;  // By B. Always 0 for a metric that has no better side.
  // Each run over its own time, without the idle time at the end of the one that is done sooner.
  double a_alone = 0;
  double b_alone = 0;
};

struct GroupChange {
  Group group;
  std::int64_t jobs = 0;
  Change wait;
};

struct SettingChange {
  std::string key;
  std::optional<std::string> a, b;  // As TOML.
  std::string without_effect;       // Why it decided nothing. Empty if it may have.
};

// The first decision in which two runs differ.
struct Parting {
  Time time;
  std::string job;  // Empty if it is about hosts.
  std::string text;
};

// One side against the first.
struct Contrast {
  std::vector<Change> metrics;
  std::vector<GroupChange> users;  // By falling gain in the sum of their waits.
  std::vector<GroupChange> sizes;
  std::vector<SettingChange> settings;
  double window_seconds = 0;  // The longer makespan of the two, as a mean over the replicas.
  bool has_blocks = false;
  bool same_workload = true;
  std::optional<Parting> parting;  // Of the runs without a shake.
  std::vector<std::string> warnings;

  // Null if neither side has it.
  [[nodiscard]] const Change* find(std::string_view metric) const;
};

struct Comparison {
  Method method;
  std::vector<Side> sides;
  std::vector<Contrast> contrasts;  // For each side but the first.
};

// "A", "B", ... "Z", "27".
std::string letter_of(std::size_t side);

// Without the settings, which only a scenario's reader can tell.
Comparison compare_sides(std::vector<Side> sides, const Method& method);

}  // namespace joulesim
