#include "text/parse.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace joulesim {
namespace {

// Removes the unsigned decimal number that opens `text`, and the blanks after it.
std::optional<double> take_number(std::string_view& text) {
  double value = 0;
  if (text.empty() || !(is_digit(text.front()) || text.front() == '.')) return std::nullopt;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || !std::isfinite(value)) return std::nullopt;
  text = trim(text.substr(static_cast<std::size_t>(end - text.data())));
  return value;
}

std::optional<double> clock_seconds(std::string_view text) {
  double days = 0;
  const bool has_days = text.find('-') != std::string_view::npos;
  if (has_days) {
    const auto number = parse_integer(take_until(text, "-"));
    if (!number) return std::nullopt;
    days = static_cast<double>(*number);
  }
  double seconds = 0;
  int parts = 0;
  for (bool more = true; more; ++parts) {
    const auto part = take_number(text);
    if (!part || !(text.empty() || text.front() == ':')) return std::nullopt;
    seconds = seconds * 60 + *part;
    more = !text.empty();
    if (more) text.remove_prefix(1);
  }
  if (parts > 3 || (has_days && parts != 3)) return std::nullopt;
  return days * 86400 + seconds;
}

std::optional<double> unit_seconds(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 8> units{{{"ms", 1e-3},
                                                                      {"min", 60},
                                                                      {"s", 1},
                                                                      {"m", 60},
                                                                      {"h", 3600},
                                                                      {"d", 86400},
                                                                      {"w", 604800},
                                                                      {"y", to_seconds(one_year)}}};
  double seconds = 0;
  do {
    const auto count = take_number(text);
    const auto* unit = std::ranges::find_if(units, [&](const auto& entry) { return text.starts_with(entry.first); });
    if (!count || unit == units.end()) return std::nullopt;
    seconds += *count * unit->second;
    text = trim(text.substr(unit->first.size()));
  } while (!text.empty());
  return seconds;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.empty()) return std::nullopt;
  // Most cells of a trace are a few digits, which a double holds exactly.
  if (text.size() <= 15 && std::ranges::all_of(text, [](char c) { return is_digit(c); }))
    return static_cast<double>(*parse_integer(text));
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<std::int64_t> detail::parse_unusual_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc{} && end == text.data() + text.size()) return value;
  const auto number = parse_number(text);
  if (!number || *number != std::floor(*number) || std::abs(*number) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

std::optional<Duration> checked_seconds(double seconds, Duration bound) {
  if (std::abs(seconds) > to_seconds(bound)) return std::nullopt;
  const double whole = std::floor(seconds);  // Converted separately, so that large values keep microseconds.
  return std::chrono::seconds{static_cast<std::int64_t>(whole)} + from_seconds(seconds - whole);
}

std::optional<Duration> parse_duration(std::string_view text) {
  text = trim(text);
  auto seconds = parse_number(text);
  if (!seconds) seconds = text.find(':') != std::string_view::npos ? clock_seconds(text) : unit_seconds(text);
  if (!seconds || *seconds < 0) return std::nullopt;
  return checked_seconds(*seconds);
}

std::optional<Duration> parse_shift(std::string_view text) {
  const bool back = text.starts_with('-');
  const auto length = parse_duration(text.substr(back || text.starts_with('+') ? 1 : 0));
  return length && back ? -*length : length;
}

std::optional<Bandwidth> parse_bandwidth(std::string_view text) {
  text = trim(text);
  if (!text.ends_with("/s") && !text.ends_with("ps")) return std::nullopt;
  text.remove_suffix(2);
  const std::size_t unit_at = std::min(text.find_first_not_of("0123456789.eE+- "), text.size());
  const auto amount = parse_number(trim(text.substr(0, unit_at)));
  std::string_view unit = text.substr(unit_at);
  constexpr std::string_view prefixes = "kmgt";
  const std::size_t prefix = unit.empty() ? std::string_view::npos : prefixes.find(to_lower(unit).front());
  double factor = 1;
  if (prefix != std::string_view::npos) {
    const bool binary = unit.substr(1).starts_with('i');
    factor = std::pow(binary ? 1024 : 1000, prefix + 1);
    unit.remove_prefix(binary ? 2 : 1);
  }
  if (!amount || *amount < 0 || (unit != "B" && unit != "b" && unit != "bit")) return std::nullopt;
  return Bandwidth{*amount * factor / (unit == "B" ? 1 : 8)};
}

std::optional<Bytes> checked_size(double count, Bytes unit) {
  const double bytes = count * static_cast<double>(unit.value);
  if (bytes < 0 || bytes > static_cast<double>(largest_size.value)) return std::nullopt;
  return Bytes{std::llrint(bytes)};
}

std::optional<Bytes> parse_size(std::string_view text, Bytes unit) {
  text = trim(text);
  const auto count = take_number(text);
  if (!count) return std::nullopt;
  if (text.empty()) return checked_size(*count, unit);
  const std::string suffix = to_lower(text);
  const std::size_t power = std::string_view("bkmgtp").find(suffix.front());
  if (power == std::string_view::npos) return std::nullopt;
  const std::string_view rest = std::string_view(suffix).substr(1);
  if (!rest.empty() && (power == 0 || (rest != "b" && rest != "i" && rest != "ib"))) return std::nullopt;
  return checked_size(*count, Bytes{std::int64_t{1} << (10 * power)});
}

std::optional<std::string> with_decimal_point(std::string_view text) {
  const std::size_t dot = text.find('.');
  const bool groups_thousands = dot >= 1 && dot <= 3 && text.size() == dot + 4 && text.front() != '0' &&
                                text.find_first_not_of("0123456789.") == std::string_view::npos;
  if (groups_thousands) return std::nullopt;
  std::string plain(text);
  std::ranges::replace(plain, ',', '.');
  return plain;
}

std::optional<bool> parse_boolean(std::string_view text) {
  const std::string word = to_lower(text);
  if (word == "true" || word == "yes" || word == "y" || word == "t" || parse_integer(word) == 1) return true;
  if (word == "false" || word == "no" || word == "n" || word == "f" || parse_integer(word) == 0) return false;
  return std::nullopt;
}

}  // namespace joulesim
