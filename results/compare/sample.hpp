// The figures of one run, for all jobs and for groups of them: all that is kept of a replica or a baseline.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/version.hpp"
#include "results/compare/blocks.hpp"

namespace joulesim {

struct Group {
  enum class Kind : std::uint8_t { all, user, queue, size };

  Kind kind = Kind::all;
  std::string name;  // Of a size: its most cores, with leading zeros.

  auto operator<=>(const Group&) const = default;
  // "user ada" or "5-8 cores".
  [[nodiscard]] std::string label() const;
};

// Sizes double: 1, 2, 3-4, 5-8 and so on.
Group size_group(std::int64_t cores);

// What is left out at both ends, counted from the first and the last submit.
struct Trim {
  std::optional<Duration> warmup;
  std::optional<Duration> drain;

  bool operator==(const Trim&) const = default;
  [[nodiscard]] bool any() const { return warmup || drain; }
};

// Takes out those on a ragged edge that the trim leaves out.
void erase_trimmed_caveats(const Trim& trim, std::vector<std::string>& caveats);

struct Sample {
  struct Part {
    Figures figures;
    std::uint64_t schedule = 0;  // A hash of when, where and how fast its jobs ran.
    Blocks blocks;               // Empty if the run is too short. Those of a group have only the mean wait.
  };

  std::map<Group, Part> parts;
  std::uint64_t workload = 0;          // A hash of the jobs.
  std::uint64_t runtimes = 0;          // A hash of their recorded run times, or 0 if the file lacks them.
  std::vector<RestRecord> afterwards;  // Empty if it is trimmed, and so has a window of its own.
  std::int64_t revision = model_revision;
  bool hosts_come_or_go = false;

  [[nodiscard]] const Figures& all() const { return parts.at({}).figures; }
  // NaN if it lacks the group or the metric.
  [[nodiscard]] double figure(const Group& group, std::string_view metric) const;
  // The figures of all jobs, had the cluster stood empty from its last end until so long after the first submit.
  [[nodiscard]] Figures over_window(double seconds) const;
  // Their blocks likewise. The last one takes the time that is added.
  [[nodiscard]] Blocks blocks_over_window(double seconds) const;
};

// Throws InputError if the trim leaves nothing.
Sample take_sample(const FinishedRun& run, const Trim& trim);

// A run and its replicas.
struct Samples {
  Sample plain;
  std::vector<Sample> replicas;

  [[nodiscard]] bool same_workload(const Samples& other) const {
    const bool unknown = plain.runtimes == 0 || other.plain.runtimes == 0;
    return plain.workload == other.plain.workload && (unknown || plain.runtimes == other.plain.runtimes);
  }
  // Those from which figures are drawn.
  [[nodiscard]] std::span<const Sample> counted() const {
    return replicas.empty() ? std::span(&plain, 1) : std::span(replicas);
  }
};

}  // namespace joulesim
