// Dates as people and spreadsheets spell them: "1.3.2024 8:00", "3/25/24 8:00 PM", "Fri Mar 1 08:00:00 2024".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace joulesim {

// Of a date such as 01/02/2024. One with dots has its day first.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

inline constexpr std::string_view date_order_remedy =
    R"(Write dates like 2024-03-01, or set date_order to "day_first" or "month_first".)";

// In ISO 8601, which may yet name no real day. Nothing if it is no date, or if `order` does not settle it.
std::optional<std::string> respell_date(std::string_view text, DateOrder order);
// True if only an order is lacking.
bool is_ambiguous_date(std::string_view text);
// That of the first date in `text` that can be read only one way.
DateOrder date_order_in(std::string_view text);

}  // namespace joulesim
