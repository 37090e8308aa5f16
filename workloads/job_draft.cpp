#include "workloads/job_draft.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/parse.hpp"
#include "text/strings.hpp"

namespace joulesim {

void bad_field(std::string_view field, std::string_view text, std::string_view expected) {
  const std::string hint = expected.empty() ? "" : fmt::format(" (give {})", expected);
  throw Damage{"bad value", fmt::format("{} cannot be {}{}", field, quote(text), hint)};
}

std::int64_t integer_field(std::string_view field, std::string_view text) {
  const auto value = parse_integer(text);
  if (!value) bad_field(field, text);
  return *value;
}

std::int32_t count_field(std::string_view field, std::string_view text) {
  const std::int64_t value = integer_field(field, text);
  if (value < 0 || value > most_cores_in_a_job) bad_field(field, text);
  return static_cast<std::int32_t>(value);
}

double number_field(std::string_view field, std::string_view text) {
  const auto value = parse_number(text);
  if (!value) bad_field(field, text);
  return *value;
}

Time epoch_field(std::string_view field, std::string_view text) {
  const std::int64_t value = integer_field(field, text);
  if (value < 0 || value > latest_time.time_since_epoch().count()) bad_field(field, text);
  if (value < 100'000'000'000) return Time{std::chrono::seconds{value}};
  if (value < 100'000'000'000'000) return Time{std::chrono::milliseconds{value}};
  return Time{Duration{value}};
}

std::optional<EnergyPolicy> parse_energy_policy(std::string_view text) {
  const auto* found = std::ranges::find(energy_policy_names, to_lower(text));
  if (found == energy_policy_names.end()) return std::nullopt;
  return static_cast<EnergyPolicy>(found - energy_policy_names.begin());
}

Duration cpu_time_from(double seconds) {
  constexpr Duration most = std::chrono::years{100'000};  // Summed over cores.
  return seconds < 0 ? unknown_duration : checked_seconds(seconds, most).value_or(unknown_duration);
}

}  // namespace joulesim
