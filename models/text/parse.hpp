// Numbers, durations and sizes from text. Each parser takes the whole text or gives nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "models/text/strings.hpp"
#include "models/units.hpp"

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

// Nothing when out of range. Negative values are kept, since formats use them for "unknown".
std::optional<Duration> checked_seconds(double seconds, Duration bound = longest_duration);

// Seconds, "90s", "10m", "1h30m", "2d", "1w", "5y", "MM:SS", "H:MM:SS" or "D-H:MM:SS". Never negative.
std::optional<Duration> parse_duration(std::string_view text);
// The same, after an optional sign.
std::optional<Duration> parse_shift(std::string_view text);

// "192G", "1.5 TiB", "512mb": always powers of 1024. A bare number counts in `unit`.
std::optional<Bytes> parse_size(std::string_view text, Bytes unit = Bytes{1});

// "50GB/s" and "100Gb/s" in powers of 1000, "2GiB/s" in those of 1024. The unit is needed.
std::optional<Bandwidth> parse_bandwidth(std::string_view text);

// Nothing when negative or out of range.
std::optional<Bytes> checked_size(double count, Bytes unit);

// For a number from between semicolons, where "1,5" is 1.5. Nothing for "3.600", whose dot may mean thousands.
std::optional<std::string> with_decimal_point(std::string_view text);

// true, yes, y, t or 1, and their opposites, in any case.
std::optional<bool> parse_boolean(std::string_view text);

}  // namespace joulesim
