#include "text/format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace joulesim {

std::string format_count(std::int64_t count) {
  std::string text = std::to_string(count);
  const std::size_t first_digit = count < 0 ? 1 : 0;
  for (std::size_t at = text.size(); at > first_digit + 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string format_count(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_amount(double value) {
  if (std::abs(value) >= 1e15) return fmt::format("{:.3g}", value);
  return std::abs(value) >= 100 ? format_count(std::llround(value)) : fmt::format("{:.3g}", value);
}

std::string format_percent(double share) {
  if (share > 0.999 && share < 1) return "over 99.9%";
  return fmt::format("{:.1f}%", share * 100);
}

std::string format_duration(Duration duration) { return format_duration(duration, duration); }

std::string format_seconds(double seconds) { return format_duration(from_seconds(seconds)); }

std::string format_duration(Duration duration, Duration beside) {
  const double seconds = to_seconds(duration);
  const double scale = to_seconds(std::max(duration, beside));
  if (scale < 120) return format_amount(seconds) + " s";
  if (scale < 7200) return format_amount(seconds / 60) + " min";
  if (scale < 172800) return format_amount(seconds / 3600) + " h";
  return format_amount(seconds / 86400) + " days";
}

std::string format_energy(Joules energy) { return format_amount(energy.value / joules_in_a_kwh) + " kWh"; }

std::string format_power(Watts power) {
  return power.value < 1000 ? format_amount(power.value) + " W" : format_amount(power.value / 1000) + " kW";
}

std::string format_size(Bytes size) {
  auto amount = static_cast<double>(size.value);
  std::string_view units = "BKMGTP";
  for (; amount >= 1024 && units.size() > 1; units.remove_prefix(1)) amount /= 1024;
  return fmt::format("{:.4g}{}", amount, units.front());
}

std::string format_money(double amount, const std::string& currency) {
  return (std::abs(amount) >= 1000 ? format_amount(amount) : fmt::format("{:.2f}", amount)) +
         (currency.empty() ? "" : " " + currency);
}

std::string format_own_share(double share) {
  return std::isnan(share) ? "none of the site's own" : format_percent(share);
}

}  // namespace joulesim
