// Finds the best point of a grid from few of its points, where results have a trend but need not be monotonic.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "results/compare/common_window.hpp"
#include "results/sweep/sweep.hpp"

namespace joulesim {

struct Score {
  double miss = 0;       // By how much it breaks the requirements, as a share of their limits. 0 if it meets them.
  double objective = 0;  // Less is better.
  double slack = 0;      // How far it stays within them, which settles ties.
  // The objective for any window, if it is a metric. Two points are then judged over their common one.
  std::vector<WindowedFigure> windowed;
  bool is_negated = false;  // `objective` is minus that metric.

  // Its objective and the other's, as they compare.
  [[nodiscard]] std::pair<double, double> objectives(const Score& other) const;
  [[nodiscard]] bool is_cheaper_than(const Score& other) const;
  [[nodiscard]] bool beats(const Score& other) const;
};

// The entry of a map whose score no other beats. Beating is not transitive, so if there is none, the least beaten.
template <class Scores>
const auto& best_of(const Scores& scores) {
  const auto defeats = [&](const auto& entry) {
    return std::ranges::count_if(scores, [&](const auto& other) { return other.second.beats(entry.second); });
  };
  const auto& likely =
      *std::ranges::min_element(scores, [](const auto& a, const auto& b) { return a.second.beats(b.second); });
  return defeats(likely) == 0 ? likely : *std::ranges::min_element(scores, {}, defeats);
}

// Along one axis, it tries a few points across the range and halves the gaps beside the best. It then walks on from the
// best until two points in a row are clearly worse, and looks over the cheaper side for an island of answers. With
// several axes, each point of one is such a search of the rest, without that look.
class Search {
 public:
  struct Dimension {
    std::uint32_t size = 1;
    bool ordered = false;  // Otherwise each value is tried.
    int gain = 0;          // +1 or -1 if the objective is this very axis, and is better that way.
  };

  explicit Search(std::vector<Dimension> dimensions);

  // What it needs next, which may be run together. Empty when it is over. It depends only on the scores.
  [[nodiscard]] std::vector<Point> wanted() const;
  void add(const Point& point, const Score& score) { scores_[point] = score; }
  [[nodiscard]] const std::map<Point, Score>& scores() const { return scores_; }
  // About the most points that it needs.
  [[nodiscard]] double most_points() const;

 private:
  class Line;
  // With the outer axes as in `point`. Nothing while some score is missing.
  std::optional<Score> best_from(std::size_t level, Point& point, std::set<Point>& wanted) const;

  std::vector<Dimension> dimensions_;
  std::vector<std::size_t> nesting_;  // The axes, from the outermost.
  std::map<Point, Score> scores_;
};

}  // namespace joulesim
