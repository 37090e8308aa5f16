// Parses numbers, durations and sizes. Each parser returns nullopt unless the whole text is valid.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"
#include "text/strings.hpp"

namespace joulesim {

// Finite numbers only.
std::optional<double> parse_number(std::string_view text);

namespace detail {
std::optional<std::int64_t> parse_unusual_integer(std::string_view text);
}

// Also takes "12.0", as spreadsheets and some schedulers write whole numbers.
inline std::optional<std::int64_t> parse_integer(std::string_view text) {
  // Readers spend much of their time here, so plain digits are handled inline.
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative ? 1 : 0);
  if (digits.empty() || digits.size() > 18) return detail::parse_unusual_integer(text);
  std::int64_t value = 0;
  for (const char c : digits) {
    if (!is_digit(c)) return detail::parse_unusual_integer(text);
    value = value * 10 + (c - '0');
  }
  return negative ? -value : value;
}

// Returns nullopt if the magnitude exceeds `bound`. Negative values are kept: trace formats use them for "unknown".
std::optional<Duration> checked_seconds(double seconds, Duration bound = longest_duration);

// Seconds, "90s", "10m", "1h30m", "2d", "1w", "5y", "MM:SS", "H:MM:SS" or "D-H:MM:SS". Never negative.
std::optional<Duration> parse_duration(std::string_view text);
// Like parse_duration(), but accepts a leading "+" or "-".
std::optional<Duration> parse_shift(std::string_view text);

// "192G", "1.5 TiB", "512mb": always powers of 1024. A bare number counts in `unit`.
std::optional<Bytes> parse_size(std::string_view text, Bytes unit = Bytes{1});

// "50GB/s" and "100Gb/s" use powers of 1000, and "2GiB/s" uses powers of 1024. The unit is required.
std::optional<Bandwidth> parse_bandwidth(std::string_view text);

// Returns `count` times `unit`, or nullopt if the result is negative or above largest_size.
std::optional<Bytes> checked_size(double count, Bytes unit);

// Turns a decimal comma ("1,5") into a point. Returns nullopt for "3.600", whose dot may be a thousands separator.
std::optional<std::string> with_decimal_point(std::string_view text);

// true, yes, y, t or 1, and their opposites, in any case.
std::optional<bool> parse_boolean(std::string_view text);

}  // namespace joulesim
