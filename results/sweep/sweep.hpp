// Runs of one scenario in which some keys take several values.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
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
  std::vector<std::string> values;  // As --set takes them.

  bool operator==(const Axis&) const = default;
  [[nodiscard]] Type type() const;
  // Its values as numbers, seconds or bytes. Empty unless all are one of these.
  [[nodiscard]] std::vector<double> amounts() const;
};

// For each axis, the place of a value.
using Point = std::vector<std::uint32_t>;

// "hosts.cpu.count=64", for each axis.
std::vector<std::string> assignments_at(const std::vector<Axis>& axes, const Point& point);

struct SweepRun {
  Point point;
  std::int32_t replica = 0;  // From 1, or 0 without replicas.
  Figures figures;
  std::string error;
  std::vector<RestRecord> afterwards;  // Empty if it is trimmed, or from a file of revision 1.

  [[nodiscard]] bool is_done() const { return !figures.entries().empty(); }
};

struct Sweep {
  std::string identity;  // A hash of all that its figures depend on.
  std::vector<Axis> axes;
  std::vector<SweepRun> runs;  // Those of one point are neighbours.
  std::string measures;        // For its Pareto front: see parse_measures().
  std::string method;          // Its replicas and trim, in words. Empty for none.
  std::string scenario;        // TOML, as it was written.
  std::vector<InputRecord> inputs;
  Notes notes;
  std::int64_t revision = model_revision;
  bool is_plan = false;  // Its points are those that a search tried.

  [[nodiscard]] std::int64_t runs_done() const { return std::ranges::count_if(runs, &SweepRun::is_done); }
};

struct PointFigures {
  Point point;
  Figures means;  // Over its replicas, each over its own time. Empty if any failed.
  std::vector<SweepRun> runs;
};

// The means of two points, with each pair of replicas over its common window.
std::pair<Figures, Figures> over_common_window(const PointFigures& a, const PointFigures& b);

std::vector<PointFigures> figures_by_point(const Sweep& sweep);

}  // namespace joulesim
