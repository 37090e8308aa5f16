// A parameter sweep: runs of one scenario in which some keys (the axes) take several values.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "models/notes.hpp"
#include "models/records.hpp"
#include "models/version.hpp"
#include "results/stored/figures.hpp"

namespace joulesim {

struct Axis {
  enum class Type : std::uint8_t { integer, real, text };

  std::string key;
  std::vector<std::string> values;  // Each is written as --set takes it.

  bool operator==(const Axis&) const = default;
  [[nodiscard]] Type type() const;
  // Returns the values as numbers, seconds or bytes. Empty unless all values parse as the same one of these.
  [[nodiscard]] std::vector<double> amounts() const;
};

// One combination of values. For each axis, it holds an index into Axis::values.
using Point = std::vector<std::uint32_t>;

// Returns an assignment such as "hosts.cpu.count=64" for each axis.
std::vector<std::string> assignments_at(const std::vector<Axis>& axes, const Point& point);

struct SweepRun {
  Point point;
  std::int32_t replica = 0;  // From 1, or 0 without replicas.
  Figures figures;
  std::string error;
  std::vector<IdleTailRecord> idle_tail;  // Empty if the run is trimmed, or comes from a file of model revision 1.

  [[nodiscard]] bool is_done() const { return !figures.entries().empty(); }
};

struct Sweep {
  std::string identity;  // A hash of everything that the sweep's results depend on.
  std::vector<Axis> axes;
  std::vector<SweepRun> runs;  // The replicas of one point are adjacent.
  std::string measures;        // The two objectives of the Pareto front: see parse_measures().
  std::string method;          // Describes the replicas and the trim in words. Empty if there are neither.
  std::string scenario;        // The scenario's TOML, without the varied values.
  std::vector<InputRecord> inputs;
  Notes notes;
  std::int64_t revision = model_revision;
  bool is_plan = false;  // True if the points are those that the search of `plan` tried.

  [[nodiscard]] std::int64_t runs_done() const { return std::ranges::count_if(runs, &SweepRun::is_done); }
};

struct PointFigures {
  Point point;
  Figures means;  // Means over the replicas, each over its own makespan. Empty if any replica failed.
  std::vector<SweepRun> runs;
};

// Returns the mean metrics of two points, taking each pair of replicas over its common window.
std::pair<Figures, Figures> over_common_window(const PointFigures& a, const PointFigures& b);

std::vector<PointFigures> figures_by_point(const Sweep& sweep);

}  // namespace joulesim
