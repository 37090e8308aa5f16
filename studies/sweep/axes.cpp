#include "studies/sweep/axes.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "base/random_stream.hpp"
#include "scenario/toml.hpp"
#include "text/error.hpp"
#include "text/format.hpp"
#include "text/parse.hpp"

namespace joulesim {
namespace {

constexpr std::size_t most_axes = 100;
constexpr std::size_t longest_unit = 16;  // Each value of a range repeats it.

// Where the quote that opens at `at` closes, or the end.
std::size_t end_of_quote(std::string_view text, std::size_t at) {
  const char mark = text[at];
  for (++at; at < text.size() && text[at] != mark; ++at) {
    if (text[at] == '\\' && mark == '"') ++at;
  }
  return at;
}

// At the commas outside quotes, brackets and braces.
std::vector<std::string_view> split_values(std::string_view text) {
  std::vector<std::string_view> items;
  int depth = 0;
  std::size_t first = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if ((c == '"' || c == '\'') && (depth > 0 || trim(text.substr(first, at - first)).empty())) {
      at = end_of_quote(text, at);
    } else if (c == ',' && depth == 0) {
      items.push_back(trim(text.substr(first, at - first)));
      first = at + 1;
    } else {
      depth += (c == '[' || c == '{' ? 1 : 0) - (depth > 0 && (c == ']' || c == '}') ? 1 : 0);
    }
  }
  items.push_back(trim(text.substr(first)));
  return items;
}

struct Amount {
  double number = 0;
  std::string unit;
};

std::optional<Amount> parse_amount(std::string_view text) {
  text = trim(text);
  if (const auto number = parse_number(text)) return Amount{*number};
  const std::size_t unit_at = std::min(text.find_first_not_of("+-.0123456789"), text.size());
  const auto number = parse_number(text.substr(0, unit_at));
  if (!number || text.find_first_of(".0123456789", unit_at) != std::string_view::npos) return std::nullopt;
  return Amount{*number, std::string(text.substr(unit_at))};
}

// Durations and sizes can change their unit. A bare number takes any.
bool convert(Amount& amount, const std::string& unit) {
  if (!amount.unit.empty() && amount.unit != unit) {
    const std::vector<double> sizes = Axis{"", {"1" + amount.unit, "1" + unit}}.amounts();
    if (sizes.empty()) return false;
    amount.number *= sizes[0] / sizes[1];
  }
  amount.unit = unit;
  return true;
}

struct Range {
  double first = 0;
  double last = 0;
  double step = 1;
  bool multiplies = false;

  [[nodiscard]] bool ends() const { return multiplies ? step > 1 && first > 0 : step > 0; }
  [[nodiscard]] double steps() const {
    return multiplies ? std::log(last / first) / std::log(step) : (last - first) / step;
  }
  [[nodiscard]] double value(int at) const {
    const double number = multiplies ? first * std::pow(step, at) : first + at * step;
    return std::abs(number) < 1e-9 * step ? 0 : number;
  }
};

class ValueReader {
 public:
  ValueReader(std::string_view key, std::string where) : where_(std::move(where)) {
    const std::vector<std::string> parts = parts_of_key(key);
    if (parts.empty()) throw InputError(where_, quote(key) + " is no key", "Write it like hosts.cpu.count=16,32,64.");
    for (const std::string& part : parts) axis_.key += (axis_.key.empty() ? "" : ".") + key_text(part);
    if (parts.front() == "sweep" || parts.front() == "check") fail("changes no run", "Vary another key.");
    if (axis_.key == "hosts") fail("is also a metric", "Vary a pool, as in hosts.cpu, or one of its keys.");
  }

  void add_items(std::string_view text) {
    for (const std::string_view item : split_values(text)) {
      if (item.empty()) fail("has an empty value", "Give values like 16,32,64, or a range like 16..64:8.");
      if (!add_range(item)) add(std::string(item));
    }
  }

  void add(std::string value) {
    if (std::ssize(axis_.values) == most_runs)
      fail("has over " + format_count(most_runs, "value"), "Give a larger step, as in 16..512:16.");
    const auto number = parse_number(value);
    if (seen_.insert(number && std::abs(*number) < 0x1p53 ? fmt::to_string(*number) : value).second)
      axis_.values.push_back(std::move(value));
  }

  Axis finish() {
    if (axis_.values.empty()) fail("has no value", "Give at least one.");
    return std::move(axis_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause, const std::string& remedy) const {
    throw InputError(where_, printable(axis_.key) + " " + cause, remedy);
  }

  // False if it is no range.
  bool add_range(std::string_view item) {
    const std::size_t dots = item.find("..");
    if (dots == std::string_view::npos) return false;
    std::string_view rest = item.substr(dots + 2);
    auto first = parse_amount(item.substr(0, dots));
    auto last = parse_amount(take_until(rest, ":"));
    if (!first) return false;
    const bool multiplies = rest.starts_with('x') || rest.starts_with('*');
    auto step = rest.empty() ? Amount{1} : parse_amount(rest.substr(multiplies ? 1 : 0));
    const std::string cause = "has the range " + quote(item);
    const std::string unit =
        step && !step->unit.empty() ? step->unit : (first->unit.empty() && last ? last : first)->unit;
    if (!last || !step || unit.size() > longest_unit || !convert(*first, unit) || !convert(*last, unit))
      fail(cause + ", which does not parse", "Write it like 16..64, 16..64:8, 16..512:x2 or 10m..1h:10m.");
    const Range range{first->number, last->number, step->number, multiplies};
    check(range, !rest.empty(), cause);
    const std::string_view sign = item.starts_with('+') && !unit.empty() ? "+" : "";
    for (int at = 0; at <= range.steps() + 1e-9; ++at) add(fmt::format("{}{:.14g}{}", sign, range.value(at), unit));
    return true;
  }

  void check(const Range& range, bool has_step, const std::string& cause) const {
    if (range.last < range.first) fail(cause + ", which is empty", "Give the smaller end first.");
    if (!range.ends()) fail(cause + ", which never ends", "Give a step above 0, or from above 0 a factor above 1.");
    if (!has_step && (range.first != std::floor(range.first) || range.last != std::floor(range.last)))
      fail(cause + ", which needs a step", "Add one, as in 1..1.5:0.1.");
    if (range.steps() >= most_runs)
      fail(cause + ", with over " + format_count(most_runs, "value"), "Give a larger step, as in 16..512:16.");
  }

  std::string where_;
  Axis axis_;
  std::set<std::string> seen_;
};

// A string loses its quotes if --set would parse the bare text as the same string.
std::string value_text(const Setting& value) {
  if (!value.is<std::string>()) return to_inline_toml(value);
  Setting trial;
  apply_override(trial, "value=" + value.as_text());
  const Setting& parsed = trial.members().front();
  return parsed.is<std::string>() && parsed.as_text() == value.as_text() ? value.as_text() : to_inline_toml(value);
}

void read_axes_under(const Setting& table, const std::string& prefix, std::vector<Axis>& axes) {
  for (const Setting& member : table.members()) {
    // At the top level, a whole dotted key may be written in quotes.
    const std::string key = prefix + (prefix.empty() ? member.key() : key_text(member.key()));
    if (member.is<Setting::Table>()) {
      read_axes_under(member, key + ".", axes);
      continue;
    }
    if (axes.size() == most_axes) member.fail("is one of over 100 keys that are varied", "Vary fewer.");
    ValueReader reader(key, member.origin().where);
    if (member.is<Setting::List>()) {
      for (const Setting& item : member.items()) reader.add(value_text(item));
    } else {
      reader.add_items(member.as_text());
    }
    Axis axis = reader.finish();
    if (std::ranges::count(axes, axis.key, &Axis::key) > 0) member.fail("is given twice", "Leave out one.");
    axes.push_back(std::move(axis));
  }
}

}  // namespace

Axis parse_axis(std::string_view assignment) {
  if (assignment.find('=') == std::string_view::npos)
    throw InputError("--vary", quote(assignment) + " is not KEY=A,B,C", "Write it like hosts.cpu.count=16,32,64.");
  ValueReader reader(take_until(assignment, "="), "--vary");
  reader.add_items(assignment);
  return reader.finish();
}

std::vector<Axis> read_axes(const Setting& table) {
  std::vector<Axis> axes;
  read_axes_under(table, "", axes);
  return axes;
}

void add_axes(const std::vector<std::string>& assignments, std::vector<Axis>& axes) {
  std::set<std::string> keys;
  for (const std::string& assignment : assignments) {
    if (keys.size() == most_axes) throw InputError("--vary", "is given over 100 times", "Vary fewer keys.");
    Axis axis = parse_axis(assignment);
    if (!keys.insert(axis.key).second)
      throw InputError("--vary", quote(axis.key) + " is given twice", "Give all its values in one list.");
    const auto known = std::ranges::find(axes, axis.key, &Axis::key);
    (known != axes.end() ? *known : axes.emplace_back()) = std::move(axis);
  }
}

double count_points(const std::vector<Axis>& axes) {
  double count = 1;
  for (const Axis& axis : axes) count *= static_cast<double>(axis.values.size());
  return count;
}

std::vector<Point> pick_points(const std::vector<Axis>& axes, std::optional<std::int64_t> sample, std::uint64_t seed) {
  Point point(axes.size());
  if (sample && static_cast<double>(*sample) < count_points(axes)) {
    RandomStream random(seed, "sample");
    std::set<Point> picked;
    while (std::ssize(picked) < *sample) {
      for (std::size_t at = 0; at < axes.size(); ++at)
        point[at] = static_cast<std::uint32_t>(random.below(axes[at].values.size()));
      picked.insert(point);
    }
    return {picked.begin(), picked.end()};
  }
  std::vector<Point> points(static_cast<std::size_t>(count_points(axes)));
  for (Point& next : points) {
    next = point;
    for (std::size_t at = axes.size(); at-- > 0;) {
      if (++point[at] < axes[at].values.size()) break;
      point[at] = 0;
    }
  }
  return points;
}

}  // namespace joulesim
