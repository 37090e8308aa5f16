#include "models/energy/tag.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>

namespace joulesim {

std::optional<Prediction> interpolate(std::span<const Prediction> rows, Frequency frequency) {
  const auto above = std::ranges::lower_bound(rows, frequency, {}, &Prediction::frequency);
  if (above == rows.end()) return std::nullopt;
  if (above->frequency == frequency) return *above;
  if (above == rows.begin()) return std::nullopt;
  const Prediction& below = *std::prev(above);
  const double by_clock = (frequency - below.frequency) / (above->frequency - below.frequency);
  const double seconds = std::lerp(below.seconds, above->seconds, by_clock * (above->frequency / frequency));
  return Prediction{frequency, seconds,
                    Joules{std::lerp(below.power().value, above->power().value, by_clock) * seconds}};
}

const Prediction& EnergyTag::at_default() const {
  return *std::ranges::find(rows, default_frequency, &Prediction::frequency);
}

std::optional<std::string> EnergyTag::defect() const {
  if (const TagReference reference(name); user.empty() || !reference.user.empty() || !reference.is_legal()) {
    return "its name is not legal";
  }
  if (std::ranges::adjacent_find(rows, std::greater_equal{}, &Prediction::frequency) != rows.end()) {
    return "it has a frequency twice";
  }
  if (std::ranges::count(rows, default_frequency, &Prediction::frequency) == 0) {
    return "it has no row for its default frequency";
  }
  const auto plausible = [](const Prediction& row) {
    return row.frequency > Frequency{} && row.seconds > 0 && row.seconds < 1e15 && row.energy > Joules{} &&
           row.energy < Joules{1e24};
  };
  if (!std::ranges::all_of(rows, plausible))
    return "it has a frequency, run time or energy that is not a positive number";
  return std::nullopt;
}

TagReference::TagReference(std::string_view text) {
  const std::size_t dot = text.rfind('.');
  user = dot == std::string_view::npos ? "" : text.substr(0, dot);
  name = text.substr(dot + 1);
  legal_ = dot != 0 && !name.empty() && name.size() <= longest_tag_name && std::ranges::all_of(name, is_tag_character);
}

const Curve::Point* Curve::at(Frequency frequency) const {
  const auto found = std::ranges::find(points, frequency, &Point::frequency);
  return found == points.end() ? nullptr : &*found;
}

std::optional<Curve> curve_on(const Pool& pool, std::span<const Prediction> rows) {
  const auto reference = interpolate(rows, pool.default_frequency);
  if (!reference || reference->energy == Joules{}) return std::nullopt;
  Curve curve{.reference = pool.default_frequency};
  curve.points.reserve(pool.pstates.size());
  auto row = rows.begin();
  for (const PState& pstate : pool.pstates) {
    while (row != rows.end() && row->frequency < pstate.frequency) ++row;
    if (pstate.frequency == curve.reference) {
      curve.points.push_back({pstate.frequency});
    } else if (row != rows.end() && row->frequency == pstate.frequency) {
      curve.points.push_back({pstate.frequency, row->seconds / reference->seconds, row->energy / reference->energy});
    }
  }
  return curve;
}

}  // namespace joulesim
