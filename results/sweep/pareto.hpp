// The points of a sweep that no other beats in both of two measures.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "results/compare/common_window.hpp"
#include "results/sweep/sweep.hpp"

namespace joulesim {

// A metric, or a key that is varied over amounts.
struct Measure {
  std::string name;
  bool more_is_better = false;
  std::optional<std::size_t> axis;
  std::vector<double> amounts;  // Of that axis.

  // Over the point's own time. NaN if it has none.
  [[nodiscard]] double of(const PointFigures& point) const {
    return axis ? amounts[point.point[*axis]] : point.means[name];
  }
  [[nodiscard]] double to_minimize(const PointFigures& point) const { return more_is_better ? -of(point) : of(point); }
  // For each replica, so that the point can be set against another over their common window.
  [[nodiscard]] std::vector<WindowedFigure> windowed(const PointFigures& point) const;
};

// "NAME", or "min:NAME" or "max:NAME" against its usual direction. These throw InputError about `where`.
Measure parse_measure(std::string_view text, const std::vector<Axis>& axes, const std::string& where);
// Two, with a comma between.
std::array<Measure, 2> parse_measures(std::string_view text, const std::vector<Axis>& axes, const std::string& where);

struct Front {
  enum class Standing : std::uint8_t { on_it, beaten, loses_jobs, unmeasured };

  std::array<Measure, 2> measures;
  std::vector<PointFigures> points;
  std::vector<Standing> standings;  // Of each point.
  std::vector<std::size_t> best;    // The points on it, from the best in the first measure.

  // Of the points that are not judged. Empty if there are none.
  [[nodiscard]] std::string left_out() const;
};

// Each pair of points is judged over its own common window, as compare judges it.
// Doing less work is no saving: a point that loses more jobs than another with as many is not on it, unless a measure
// is such a loss.
Front pareto_front(const Sweep& sweep);

// Killed, rejected and unfinished.
double jobs_lost(const Figures& figures);
// Without the jobs that random failures took, which say nothing of a choice: more hosts simply have more of them.
Figures without_bad_luck(Figures figures);

}  // namespace joulesim
