#include "text/date_spellings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "text/parse.hpp"

namespace joulesim {
namespace {

constexpr std::string_view months =
    "january february march april may june july august september october november december";
constexpr std::string_view weekdays = "monday tuesday wednesday thursday friday saturday sunday";

// Returns the 1-based position of `word` in `names`, or 0 if absent. A prefix of three letters or more matches.
std::int64_t place_in(std::string_view names, std::string_view word) {
  if (word.size() < 3) return 0;
  const std::vector<std::string_view> all = split(names, " ");
  const auto found = std::ranges::find_if(all, [&](std::string_view name) { return name.starts_with(word); });
  return found != all.end() ? found - all.begin() + 1 : 0;
}

bool is_number(std::string_view word) {
  return !word.empty() && word.size() <= 4 && std::ranges::all_of(word, is_digit);
}

struct Pieces {
  std::vector<std::string_view> numbers;
  std::int64_t named_month = 0;
  bool dotted = false;
  std::string_view clock;
  std::string_view half;  // am or pm.
  std::string_view offset;

  // In "1 a.m." and "1pm", the hour has no minutes.
  std::string_view take_half(std::string_view word) {
    for (const std::string_view ending : {"am", "pm", "a.m.", "p.m."}) {
      if (!word.ends_with(ending)) continue;
      half = ending.front() == 'a' ? "am" : "pm";
      word.remove_suffix(ending.size());
      if (clock.empty() && is_number(word)) clock = std::exchange(word, {});
      if (clock.empty() && word.empty() && !numbers.empty()) {
        clock = numbers.back();
        numbers.pop_back();
      }
    }
    return word;
  }

  bool add(std::string_view word) {
    word = take_half(word);
    if (word.empty() || place_in(weekdays, word) > 0) return true;
    if (word == "utc" || word == "gmt" || word == "z") {
      offset = "Z";
    } else if (!clock.empty() && (word.front() == '+' || word.front() == '-')) {
      offset = word;
    } else if (clock.empty() && word.find(':') != std::string_view::npos) {
      clock = word;
    } else {
      dotted = dotted || word.find('.') != std::string_view::npos;
      return std::ranges::all_of(split(word, "./-"), [&](std::string_view part) { return add_to_date(part); });
    }
    return true;
  }

  bool add_to_date(std::string_view part) {
    if (is_number(part)) numbers.push_back(part);
    return is_number(part) || (named_month == 0 && (named_month = place_in(months, part)) > 0);
  }
};

std::optional<std::string> day_of(const Pieces& pieces, DateOrder order) {
  if (pieces.numbers.size() != (pieces.named_month > 0 ? 2 : 3)) return std::nullopt;
  const auto number = [&](std::size_t at) { return parse_integer(pieces.numbers[at]).value_or(0); };
  const bool year_first = pieces.numbers.front().size() == 4;
  const std::size_t year_at = year_first ? 0 : pieces.numbers.size() - 1;
  if (pieces.numbers[year_at].size() % 2 != 0) return std::nullopt;
  std::int64_t year = number(year_at);
  if (year < 100) year += year < 70 ? 2000 : 1900;
  const auto iso = [&](std::int64_t month, std::int64_t day) {
    return fmt::format("{:04}-{:02}-{:02}", year, month, day);
  };
  if (pieces.named_month > 0) return iso(pieces.named_month, number(year_first ? 1 : 0));
  if (year_first) return iso(number(1), number(2));
  if (pieces.dotted) order = DateOrder::day_first;
  if (order == DateOrder::unknown && std::max(number(0), number(1)) <= 12 && number(0) != number(1))
    return std::nullopt;
  const bool day_first = order == DateOrder::unknown ? number(0) > 12 : order == DateOrder::day_first;
  return day_first ? iso(number(1), number(0)) : iso(number(0), number(1));
}

}  // namespace

std::optional<std::string> respell_date(std::string_view text, DateOrder order) {
  const std::string lower = to_lower(text);
  Pieces pieces;
  if (!std::ranges::all_of(split(lower, " ,"), [&](std::string_view word) { return pieces.add(word); }))
    return std::nullopt;
  auto day = day_of(pieces, order);
  if (!day || (pieces.clock.empty() && pieces.half.empty() && pieces.offset.empty())) return day;
  std::string_view rest = pieces.clock;
  std::int64_t hour = parse_integer(take_until(rest, ":")).value_or(-1);
  if (hour < 0 || (!pieces.half.empty() && (hour < 1 || hour > 12))) return std::nullopt;
  if (!pieces.half.empty()) hour = hour % 12 + (pieces.half == "pm" ? 12 : 0);
  return fmt::format("{}T{:02}:{}{}", *day, hour, rest.empty() ? "00" : rest, pieces.offset);
}

std::pair<std::string_view, std::string> split_off_zone(std::string_view text) {
  for (const std::string_view word : split(text, " ()")) {
    const bool is_in_capitals = std::ranges::all_of(word, [](char c) { return c >= 'A' && c <= 'Z'; });
    const bool ends_like_a_zone = word.ends_with('T') || word.ends_with('Z') || word == "UTC" || word == "MSK";
    const std::string lower = to_lower(word);
    if (!is_in_capitals || word.size() < 3 || word.size() > 5 || !ends_like_a_zone ||
        place_in(months, lower) + place_in(weekdays, lower) > 0)
      continue;
    std::string rest = std::string(text.begin(), word.begin()) + std::string(word.end(), text.end());
    std::erase_if(rest, [](char c) { return c == '(' || c == ')'; });
    return {word, std::string(trim(rest))};
  }
  return {{}, std::string(text)};
}

std::optional<std::chrono::minutes> offset_of_abbreviation(std::string_view abbreviation) {
  static const std::map<std::string_view, double> hours{
      {"UTC", 0},   {"GMT", 0},   {"WET", 0},   {"WEST", 1}, {"BST", 1},    {"CET", 1},     {"MEZ", 1},
      {"CEST", 2},  {"MESZ", 2},  {"EET", 2},   {"EEST", 3}, {"SAST", 2},   {"MSK", 3},     {"HKT", 8},
      {"SGT", 8},   {"AWST", 8},  {"JST", 9},   {"KST", 9},  {"ACST", 9.5}, {"ACDT", 10.5}, {"AEST", 10},
      {"AEDT", 11}, {"NZST", 12}, {"NZDT", 13}, {"ADT", -3}, {"EDT", -4},   {"EST", -5},    {"CDT", -5},
      {"MDT", -6},  {"MST", -7},  {"PDT", -7},  {"PST", -8}, {"AKDT", -8},  {"AKST", -9},   {"HST", -10}};
  const auto found = hours.find(abbreviation);
  return found != hours.end() ? std::optional(std::chrono::minutes{std::lround(found->second * 60)}) : std::nullopt;
}

bool is_ambiguous_date(std::string_view text) {
  const std::string date = split_off_zone(text).second;
  return !respell_date(date, DateOrder::unknown) && respell_date(date, DateOrder::day_first);
}

DateOrder date_order_in(std::string_view text) {
  for (const std::string_view word : split(text, " \t,;\"|")) {
    const std::vector<std::string_view> parts = split(word, "/-");
    if (parts.size() != 3 || parts[0].size() > 2 || !std::ranges::all_of(parts, is_number)) continue;
    const std::int64_t first = parse_integer(parts[0]).value_or(0);
    const std::int64_t second = parse_integer(parts[1]).value_or(0);
    if ((parts[2].size() != 2 && parts[2].size() != 4) || first > 31 || second > 31) continue;
    if (first > 12 && second <= 12) return DateOrder::day_first;
    if (second > 12 && first <= 12) return DateOrder::month_first;
  }
  return DateOrder::unknown;
}

}  // namespace joulesim
