#include "text/host_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "text/limits.hpp"
#include "text/parse.hpp"

namespace joulesim {
namespace {

using NameList = std::vector<std::string>;

// Numbers are padded with zeros to the width of the range's first number.
struct Range {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::size_t width = 0;
};

// Passes each range of a text like "01-16,20" to `out`. Returns false if the text is malformed.
bool walk_ranges(std::string_view text, auto& out) {
  const std::vector<std::string_view> ranges = split(text, ", ");
  for (std::string_view range : ranges) {
    const bool single = range.find('-') == std::string_view::npos;
    const std::string_view first_text = take_until(range, "-");
    const auto first = parse_integer(first_text);
    const auto last = single ? first : parse_integer(range);
    if (!first || !last || *last < *first) return false;
    out.add_range({*first, *last, first_text.size()});
  }
  return !ranges.empty();
}

// Parses a host list, and reports to `out` each piece of plain text, each range, each closing bracket and the end of
// each name. Returns false if the list is malformed.
bool walk(std::string_view text, auto& out) {
  for (std::size_t at = text.find_first_not_of(", "); at != std::string_view::npos; at = text.find_first_not_of(", ")) {
    for (text.remove_prefix(at);; out.end_ranges()) {
      const std::size_t stop = std::min(text.find_first_of("[], "), text.size());
      out.add_text(text.substr(0, stop));
      text.remove_prefix(stop);
      if (text.starts_with(']')) return false;
      if (!text.starts_with('[')) break;
      if (text.find(']') == std::string_view::npos) return false;
      if (!walk_ranges(take_until(text, "]").substr(1), out)) return false;
    }
    out.end_name();
  }
  return true;
}

class Counter {
 public:
  void add_text(std::string_view text) { length_ += text.size(); }
  void add_range(const Range& range) {
    numbers_ += static_cast<double>(range.last - range.first) + 1;
    widest_ = std::max({widest_, range.width, std::to_string(range.last).size()});
  }
  void end_ranges() {
    names_ *= std::exchange(numbers_, 0);
    length_ += std::exchange(widest_, 0);
  }
  void end_name() {
    all += std::exchange(names_, 1);
    if (std::exchange(length_, 0) > longest_host_name) all = HUGE_VAL;
  }

  double all = 0;

 private:
  double names_ = 1;
  double numbers_ = 0;
  std::size_t length_ = 0;
  std::size_t widest_ = 0;
};

class Expander {
 public:
  void add_text(std::string_view text) {
    for (std::string& stem : stems_) stem += text;
  }
  void add_range(const Range& range) {
    for (std::int64_t step = 0; step <= range.last - range.first; ++step)
      numbers_.push_back(fmt::format("{:0{}}", range.first + step, range.width));
  }
  void end_ranges() {
    for (const std::string& stem : std::exchange(stems_, {})) {
      for (const std::string& number : numbers_) stems_.push_back(stem + number);
    }
    numbers_.clear();
  }
  void end_name() {
    std::ranges::move(stems_, std::back_inserter(all));
    stems_.assign(1, "");
  }

  NameList all;

 private:
  NameList stems_{""};
  NameList numbers_;
};

// A name, split around its last number before any dot.
struct Numbered {
  std::string_view before, digits, after;

  explicit Numbered(std::string_view name) : before(name) {
    const std::size_t last = name.find_last_of("0123456789", name.find('.'));
    const std::size_t first = name.find_last_not_of("0123456789", last) + 1;
    if (last == std::string_view::npos || last - first > 15) return;
    before = name.substr(0, first);
    digits = name.substr(first, last + 1 - first);
    after = name.substr(last + 1);
  }

  [[nodiscard]] bool is_like(const Numbered& other) const {
    return !digits.empty() && before == other.before && after == other.after;
  }
  [[nodiscard]] std::string plus(std::int64_t step) const {
    return fmt::format("{}{:0{}}{}", before, parse_integer(digits).value_or(0) + step, digits.size(), after);
  }
};

}  // namespace

std::int64_t count_host_list(std::string_view text) {
  Counter counter;
  return walk(text, counter) ? static_cast<std::int64_t>(std::min<double>(counter.all, most_named_hosts + 1)) : 0;
}

std::optional<NameList> expand_host_list(std::string_view text, std::size_t most) {
  const std::int64_t count = count_host_list(text);
  if (count == 0 || count > most_named_hosts || std::cmp_greater(count, most)) return std::nullopt;
  Expander expander;
  walk(text, expander);
  return std::move(expander.all);
}

std::optional<std::string> fold_host_list(std::span<const std::string> names) {
  std::string text;
  for (std::size_t at = 0; at < names.size();) {
    if (names[at].find_first_of("[], ") != std::string::npos) return std::nullopt;
    const Numbered first(names[at]);
    std::string ranges;
    const std::size_t begin = at;
    while (at < names.size() && !first.digits.empty() && Numbered(names[at]).is_like(first)) {
      const Numbered low(names[at]);
      std::int64_t count = 1;
      for (++at; at < names.size() && names[at] == low.plus(count); ++at) ++count;
      ranges += fmt::format("{}{}", ranges.empty() ? "" : ",", low.digits);
      if (count > 1) ranges += fmt::format("-{}", Numbered(names[at - 1]).digits);
    }
    at = std::max(at, begin + 1);
    text += text.empty() ? "" : ",";
    text += at - begin > 1 ? fmt::format("{}[{}]{}", first.before, ranges, first.after) : names[begin];
  }
  return text;
}

std::vector<std::string_view> split_host_list(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> items;
  std::size_t first = 0;
  int depth = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at < text.size()) depth += (text[at] == '[' ? 1 : 0) - (text[at] == ']' ? 1 : 0);
    if (at < text.size() && (depth > 0 || separators.find(text[at]) == std::string_view::npos)) continue;
    if (at > first) items.push_back(text.substr(first, at - first));
    first = at + 1;
  }
  return items;
}

std::string short_host_name(std::string_view name) {
  return to_lower(name.empty() || is_digit(name.front()) ? name : name.substr(0, name.find('.')));
}

bool is_host_list(std::string_view text) {
  const std::size_t open = text.find('[');
  const std::size_t close = text.find_first_not_of("0123456789-, ", open + 1);
  return open != std::string_view::npos && close != std::string_view::npos && text[close] == ']';
}

}  // namespace joulesim
