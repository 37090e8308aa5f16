#include "models/text/host_list.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "models/text/parse.hpp"

namespace joulesim {
namespace {

using NameList = std::vector<std::string>;

// Each of `stems`, followed by each number of "01-16,20". Numbers are as wide as the first of their range.
std::optional<NameList> append_numbers(const NameList& stems, std::string_view ranges, std::size_t most) {
  NameList names;
  for (const std::string& stem : stems) {
    for (std::string_view range : split(ranges, ", ")) {
      const bool single = range.find('-') == std::string_view::npos;
      const std::string_view first_text = take_until(range, "-");
      const auto first = parse_integer(first_text);
      const auto last = single ? first : parse_integer(range);
      if (!first || !last || *last < *first) return std::nullopt;
      if (static_cast<std::size_t>(*last - *first) >= most - names.size()) return std::nullopt;
      for (std::int64_t step = 0; step <= *last - *first; ++step) {
        names.push_back(fmt::format("{}{:0{}}", stem, *first + step, first_text.size()));
      }
    }
  }
  return names.empty() ? std::nullopt : std::optional(names);
}

// Removes one name, with any ranges in it, from the front of `text`.
std::optional<NameList> take_name(std::string_view& text, std::size_t most) {
  std::optional<NameList> names = NameList{""};
  while (names) {
    const std::size_t stop = std::min(text.find_first_of("[], "), text.size());
    for (std::string& name : *names) name += text.substr(0, stop);
    text.remove_prefix(stop);
    if (text.starts_with(']')) return std::nullopt;
    if (!text.starts_with('[')) break;
    if (text.find(']') == std::string_view::npos) return std::nullopt;
    names = append_numbers(*names, take_until(text, "]").substr(1), most);
  }
  return names;
}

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

std::optional<NameList> expand_host_list(std::string_view text, std::size_t most) {
  NameList all;
  for (std::size_t at = text.find_first_not_of(", "); at != std::string_view::npos; at = text.find_first_not_of(", ")) {
    text.remove_prefix(at);
    const auto names = all.size() < most ? take_name(text, most - all.size()) : std::nullopt;
    if (!names) return std::nullopt;
    all.insert(all.end(), names->begin(), names->end());
  }
  return all.empty() ? std::nullopt : std::optional(all);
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

bool is_host_list(std::string_view text) {
  const std::size_t open = text.find('[');
  const std::size_t close = text.find_first_not_of("0123456789-, ", open + 1);
  return open != std::string_view::npos && close != std::string_view::npos && text[close] == ']';
}

}  // namespace joulesim
