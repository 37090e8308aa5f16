#include "workloads/table/headings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "text/calendar.hpp"
#include "text/parse.hpp"

namespace joulesim {
namespace {

constexpr std::string_view between_words = " _-/()[],.:;";

bool is_among(std::string_view word, std::string_view words) { return std::ranges::count(split(words, " "), word) > 0; }

bool has_one_of(std::string_view heading, std::string_view words) {
  return std::ranges::any_of(split(heading, between_words),
                             [&](std::string_view word) { return is_among(word, words); });
}

// The signs of these zones are the reverse of the usual ones.
std::string fixed_zone(std::chrono::minutes ahead) {
  if (ahead.count() % 60 != 0) return fmt::format("UTC{:+} minutes", ahead.count());
  return ahead.count() == 0 ? "UTC" : fmt::format("Etc/GMT{:+}", -ahead.count() / 60);
}

// `rest` follows "UTC" or "GMT", as in "+1)" or " -05:00".
std::chrono::minutes offset_after(std::string_view rest) {
  rest = trim(rest);
  if (!rest.starts_with('+') && !rest.starts_with('-')) return {};
  const std::string_view offset = rest.substr(0, rest.find_first_not_of("0123456789:", 1));
  const auto midnight = TimeZone().parse(fmt::format("1970-01-02T00:00{}", offset));
  return midnight ? std::chrono::floor<std::chrono::minutes>(Time{std::chrono::days{1}} - *midnight)
                  : std::chrono::minutes{};
}

struct PerEnergy {
  std::optional<double> kwh;
  std::string_view before;  // The heading up to the unit of energy.
};

PerEnergy energy_in(std::string_view lower) {
  for (const auto& [name, kwh] : {std::pair{"kwh", 1.}, {"mwh", 1e3}, {"gwh", 1e6}}) {
    if (const std::size_t at = lower.rfind(name); at != std::string_view::npos) return {kwh, lower.substr(0, at)};
  }
  return {std::nullopt, lower};
}

// The last word of `text` that is a mass, such as "kg" or "gCO2eq".
std::optional<double> grams_in(std::string_view text) {
  constexpr double pound = 453.59237;
  std::optional<double> grams;
  for (std::string_view word : split(text, between_words)) {
    word = word.substr(0, word.find("co"));
    if (is_among(word, "g gram grams")) grams = 1;
    if (is_among(word, "kg kilograms")) grams = 1e3;
    if (is_among(word, "lb lbs pounds")) grams = pound;
    if (is_among(word, "t ton tons tonne tonnes")) grams = has_one_of(text, "short") ? 2000 * pound : 1e6;
  }
  return grams;
}

}  // namespace

std::optional<std::string> zone_in_heading(std::string_view heading) {
  for (const std::string_view word : split(heading, " ()[],")) {
    if (word.find('/') != std::string_view::npos && TimeZone::named(word)) return std::string(word);
  }
  // Europe's markets write CET all year round, and mean the time on the clock.
  constexpr auto with_summer_time = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"CET CEST MEZ MESZ cet cest", "Europe/Berlin"},
      {"EET EEST eet eest", "Europe/Helsinki"},
      {"WET WEST", "Europe/Lisbon"},
      {"BST", "Europe/London"},
      {"ET EPT EDT Eastern", "America/New_York"},
      {"CPT CDT", "America/Chicago"},
      {"MPT MDT", "America/Denver"},
      {"PPT PDT Pacific", "America/Los_Angeles"},
  });
  for (const auto& [words, zone] : with_summer_time) {
    if (has_one_of(heading, words)) return std::string(zone);
  }
  const std::string lower = to_lower(heading);
  if (const std::size_t at = std::min(lower.find("utc"), lower.find("gmt")); at != std::string::npos)
    return fixed_zone(offset_after(heading.substr(at + 3)));
  for (const std::string_view word : split(heading, between_words)) {
    if (const auto ahead = offset_of_abbreviation(word)) return fixed_zone(*ahead);
  }
  return std::nullopt;
}

bool stamps_the_end(std::string_view heading) {
  const std::string lower = to_lower(heading);
  const auto has = [&](std::string_view part) { return lower.find(part) != std::string::npos; };
  if (has("start") || has("begin") || has_one_of(lower, "from von")) return false;
  return has_one_of(lower, "end ending ende bis to until he") || has("hourend") || has("intervalend") ||
         has("periodend") || has("endtime");
}

ColumnUnit price_unit_in(std::string_view heading) {
  const std::string lower = to_lower(heading);
  const auto [kwh, before] = energy_in(lower);
  std::vector<std::string_view> words = split(before, between_words);
  std::erase_if(words, [](std::string_view word) { return is_among(word, "per pro je"); });
  const bool in_cents =
      has_one_of(lower, "pence ct cts cent cents ¢ €ct c€ ceur eurct eurocent eurocents öre øre oere snt rp") ||
      (kwh && !words.empty() && is_among(words.back(), "p c ore gr"));
  return {(in_cents ? 10 : 1000) / kwh.value_or(1000), kwh.has_value(), in_cents && !kwh};
}

ColumnUnit carbon_unit_in(std::string_view heading) {
  const std::string lower = to_lower(heading);
  const auto [kwh, before] = energy_in(lower);
  const std::optional<double> grams = grams_in(before);
  if (!kwh) return {.is_unclear = grams.value_or(1) != 1};
  return {grams.value_or(*kwh) / *kwh, true};  // Kilograms for a MWh are grams for a kWh.
}

}  // namespace joulesim
