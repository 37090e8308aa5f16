// Energy tags, as in LSF: the scheduler's predictions of a job's run time and energy at each CPU frequency.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/cluster/cluster.hpp"

namespace joulesim {

// One row of a tag, or of a measured table.
struct Prediction {
  Frequency frequency;
  double seconds = 0;
  Joules energy;  // On one host. Zero where only time was measured.

  [[nodiscard]] Watts power() const { return Watts{energy.value / seconds}; }
};

// Interpolates `rows` (lowest frequency first): time linearly in 1/f, power linearly in f. Nullopt outside their range.
std::optional<Prediction> interpolate(std::span<const Prediction> rows, Frequency frequency);

enum class TagOrigin : std::uint8_t { imported, simulated };

constexpr std::string_view to_text(TagOrigin origin) {
  return origin == TagOrigin::imported ? "imported" : "simulated";
}

struct EnergyTag {
  std::string user;
  std::string name;
  std::int64_t job_id = 0;
  TagOrigin origin = TagOrigin::simulated;
  Frequency default_frequency;
  std::vector<Prediction> rows;  // Lowest frequency first.

  [[nodiscard]] std::string key() const { return user + "." + name; }
  [[nodiscard]] const Prediction& at_default() const;
  // Validates the tag, such as one read from a file. Returns a description of the first defect, or nullopt.
  [[nodiscard]] std::optional<std::string> defect() const;
};

// "[user.]name". A user's name may have dots, and a tag's may not.
struct TagReference {
  std::string_view user;  // Empty where it is left out.
  std::string_view name;

  explicit TagReference(std::string_view text);
  [[nodiscard]] bool is_legal() const { return legal_; }

 private:
  bool legal_;
};

inline constexpr std::size_t longest_tag_name = 256;
inline constexpr std::string_view tag_name_rule = "A tag's name has 1 to 256 of the characters A-Z, a-z, 0-9 and _.";

constexpr bool is_tag_character(char c) {
  return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

// Run time and energy at a pool's frequencies, relative to those at the pool's default frequency (`reference`).
struct Curve {
  struct Point {
    Frequency frequency;
    double time = 1;
    double energy = 1;

    // True if this point uses less energy than `other` by more than rounding error.
    [[nodiscard]] bool cheaper_than(const Point& other) const { return energy < other.energy * (1 - 1e-12); }
  };

  Frequency reference;
  std::vector<Point> points;  // Lowest frequency first. One of them is the reference.

  [[nodiscard]] const Point* at(Frequency frequency) const;
};

// Builds the curve from the pool's default frequency and the frequencies that both the pool and `rows` have. Returns
// nullopt if `rows` do not span the default frequency or have no energy.
std::optional<Curve> curve_on(const Pool& pool, std::span<const Prediction> rows);

}  // namespace joulesim
