// Dates as people and spreadsheets spell them: "1.3.2024 8:00", "3/25/24 8:00 PM", "Fri Mar 1 08:00:00 2024".
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace joulesim {

// How to read an ambiguous date such as 01/02/2024. A date with dots is always read day first.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

inline constexpr std::string_view date_order_remedy =
    R"(Write dates like 2024-03-01, or set date_order to "day_first" or "month_first".)";

// Rewrites a date in ISO 8601, without checking that the day exists. Returns nullopt if the text is not a date, or if
// the date is ambiguous and `order` is unknown.
std::optional<std::string> respell_date(std::string_view text, DateOrder order);
// Finds a zone's abbreviation, as in "08:00 CEST" or "08:00 (CET)". Returns it, or nothing, and the text without it.
std::pair<std::string_view, std::string> split_off_zone(std::string_view text);
// Nothing for an abbreviation that is unknown, or that is common for several offsets, as IST and CST are.
std::optional<std::chrono::minutes> offset_of_abbreviation(std::string_view abbreviation);

// True if the text is a date that cannot be read without knowing the DateOrder.
bool is_ambiguous_date(std::string_view text);
// Infers the order from the first unambiguous date in `text`, such as 25/03/2024. Returns `unknown` if there is none.
DateOrder date_order_in(std::string_view text);

}  // namespace joulesim
