#include "studies/plan/search.hpp"

#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>

#include "results/compare/statistics.hpp"

namespace joulesim {
namespace {

// Noise moves a quantile of waits by some percent, and a sum such as cost by far less.
constexpr double clear_miss = 0.15;
constexpr double clear_loss = 0.03;
constexpr std::int64_t neighbours_tried = 8;  // Beyond these, steps grow.

bool is_clearly_worse(const Score& score, const Score& best) {
  const auto [own, of_best] = score.objectives(best);
  return score.miss > best.miss + clear_miss || (best.miss == 0 && own > of_best + clear_loss * std::abs(of_best));
}

class Line {
 public:
  using Place = std::int64_t;
  using Places = std::vector<Place>;

  Line(const Search::Dimension& dimension, bool innermost, std::function<std::optional<Score>(Place)> score_at)
      : dimension_(dimension), innermost_(innermost), score_at_(std::move(score_at)) {}

  std::optional<Score> search(bool alone) {
    constexpr Place few = 4;
    const Place size = dimension_.size;
    for (Places next = across(!dimension_.ordered || size <= few ? size : std::clamp<Place>(size / 16, 3, 7));
         !next.empty();) {
      if (!take(next)) return std::nullopt;
      next = halves();
      if (next.empty()) next = onwards();
      if (!next.empty() || !alone) continue;
      // Scan more widely before concluding that there is no feasible point, or no better one.
      next = best().second.miss > 0 ? across(std::clamp<Place>(size / 10, 2, 17))
                                    : between_cheaper(std::clamp<Place>(size / 24, 1, 8));
    }
    return best().second;
  }

 private:
  [[nodiscard]] const std::pair<const Place, Score>& best() const { return best_of(known_); }

  // Records the scores at these indices. Returns false if some of them have not been simulated yet.
  bool take(const Places& places) {
    const std::size_t before = known_.size();
    for (const Place place : places) {
      if (const auto score = score_at_(place)) known_[place] = *score;
    }
    return known_.size() == before + places.size();
  }

  // Returns the untried indices among `count` that are spread evenly over the axis.
  [[nodiscard]] Places across(Place count) const {
    Places places;
    for (Place at = 0; at < count; ++at) {
      const Place place = at * (dimension_.size - 1) / std::max<Place>(count - 1, 1);
      if (!known_.contains(place) && (places.empty() || places.back() != place)) places.push_back(place);
    }
    return places;
  }

  // Returns the directions in which a better point may lie.
  [[nodiscard]] std::vector<int> directions() const {
    return dimension_.gain != 0 && best().second.miss == 0 ? std::vector{dimension_.gain} : std::vector{-1, 1};
  }

  [[nodiscard]] Places halves() const {
    Places places;
    const auto here = known_.find(best().first);
    for (const int direction : directions()) {
      if (direction < 0 ? here == known_.begin() : std::next(here) == known_.end()) continue;
      const Place neighbour = std::next(here, direction)->first;
      if (std::abs(neighbour - here->first) > 1) places.push_back((neighbour + here->first) / 2);
    }
    return places;
  }

  // Bisects the region where the objective is better but the rules fail, until no gap exceeds 1 / `parts` of it.
  [[nodiscard]] Places between_cheaper(Place parts) const {
    std::vector<std::pair<Place, Place>> gaps;
    Place stretch = 0;
    for (auto left = known_.begin(), right = std::next(left); right != known_.end(); left = right++) {
      if (!left->second.is_cheaper_than(best().second) && !right->second.is_cheaper_than(best().second)) continue;
      gaps.emplace_back(left->first, right->first);
      stretch += right->first - left->first;
    }
    Places places;
    for (const auto& [left, right] : gaps) {
      if (right - left > 1 + stretch / parts) places.push_back((left + right) / 2);
    }
    return places;
  }

  [[nodiscard]] Place step_after(Place step) const {
    if (!innermost_) return 2 * step;
    return step < neighbours_tried ? step + 1 : step * 3 / 2;
  }

  [[nodiscard]] Places onwards() const {
    Places places;
    const auto& [here, score] = best();
    for (const int direction : directions()) {
      int strikes = 0;
      for (Place step = 1; strikes < 2; step = step_after(step)) {
        const Place place = here + direction * step;
        if (place < 0 || place >= dimension_.size) break;
        const auto found = known_.find(place);
        if (found == known_.end()) {
          places.push_back(place);
          break;
        }
        strikes = score.miss > clear_miss || is_clearly_worse(found->second, score) ? strikes + 1 : 0;
      }
    }
    return places;
  }

  const Search::Dimension& dimension_;
  bool innermost_;
  std::function<std::optional<Score>(Place)> score_at_;
  std::map<Place, Score> known_;
};

}  // namespace

std::pair<double, double> Score::objectives(const Score& other) const {
  if (windowed.empty() || other.windowed.empty()) return {objective, other.objective};
  const auto [own, rival] = over_common_window(windowed, other.windowed);
  return is_negated ? std::pair(-own, -rival) : std::pair(own, rival);
}

bool Score::is_cheaper_than(const Score& other) const {
  const auto [own, rival] = objectives(other);
  return difference(own, rival) > 0;
}

bool Score::beats(const Score& other) const {
  if (miss != other.miss) return miss < other.miss;
  return is_cheaper_than(other) || (!other.is_cheaper_than(*this) && slack > other.slack);
}

Search::Search(std::vector<Dimension> dimensions) : dimensions_(std::move(dimensions)), nesting_(dimensions_.size()) {
  std::iota(nesting_.begin(), nesting_.end(), std::size_t{0});
  std::ranges::stable_sort(nesting_, {}, [&](std::size_t axis) {
    const Dimension& dimension = dimensions_[axis];
    return std::tuple(dimension.gain != 0, dimension.ordered, dimension.size);
  });
}

double Search::most_points() const {
  constexpr std::uint32_t along_an_axis = 20;
  double count = 1;
  for (const Dimension& dimension : dimensions_)
    count *= dimension.ordered ? std::min(dimension.size, along_an_axis) : dimension.size;
  return count;
}

std::optional<Score> Search::best_from(std::size_t level, Point& point, std::set<Point>& wanted) const {
  if (level == nesting_.size()) {
    if (const auto known = scores_.find(point); known != scores_.end()) return known->second;
    wanted.insert(point);
    return std::nullopt;
  }
  const std::size_t axis = nesting_[level];
  Line line(dimensions_[axis], level + 1 == nesting_.size(), [&](Line::Place place) {
    point[axis] = static_cast<std::uint32_t>(place);
    return best_from(level + 1, point, wanted);
  });
  return line.search(nesting_.size() == 1);
}

std::vector<Point> Search::wanted() const {
  Point point(dimensions_.size());
  std::set<Point> wanted;
  best_from(0, point, wanted);
  return {wanted.begin(), wanted.end()};
}

}  // namespace joulesim
