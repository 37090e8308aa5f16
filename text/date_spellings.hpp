// Dates as people and spreadsheets spell them: "1.3.2024 8:00", "3/25/24 8:00 PM", "Fri Mar 1 08:00:00 2024".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace joulesim {

// How to read an ambiguous date such as 01/02/2024. A date with dots is always read day first.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

inline constexpr std::string_view date_order_remedy =
    R"(Write dates like 2024-03-01, or set date_order to "day_first" or "month_first".)";

// Rewrites a date in ISO 8601, without checking that the day exists. Returns nullopt if the text is not a date, or if
// the date is ambiguous and `order` is unknown.
std::optional<std::string> respell_date(std::string_view text, DateOrder order);
// True if the text is a date that cannot be read without knowing the DateOrder.
bool is_ambiguous_date(std::string_view text);
// Infers the order from the first unambiguous date in `text`, such as 25/03/2024. Returns `unknown` if there is none.
DateOrder date_order_in(std::string_view text);

}  // namespace joulesim
