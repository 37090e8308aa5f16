// Parses and prints dates and times in a named time zone. The machine's own time zone is never used.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"
#include "text/date_spellings.hpp"

namespace date {
class time_zone;  // NOLINT(readability-identifier-naming)
}

namespace joulesim {

// A spreadsheet's day numbers for 1 January 2000 and 1 January 2050.
inline constexpr double first_day_number = 36'526;
inline constexpr double last_day_number = 54'789;

class TimeZone {
 public:
  TimeZone() = default;  // UTC.
  // Looks up an IANA name such as "Europe/Paris". Returns nullopt if the system's time zone database lacks the name.
  static std::optional<TimeZone> named(std::string_view name);

  [[nodiscard]] const std::string& name() const { return name_; }
  // Returns a copy that reads ambiguous dates in `order`, unless this zone already has a date order.
  [[nodiscard]] TimeZone or_order(DateOrder order) const;
  [[nodiscard]] TimeZone in_order(DateOrder order) const;
  [[nodiscard]] DateOrder order() const { return order_; }

  // Accepts Unix seconds, ISO 8601 from "2024-03-01" to "2024-03-01T08:30:00.5+01:00", and what respell_date() accepts.
  // A time without an offset is local. If a clock change repeats that local time, the earlier instant is returned; if a
  // clock change skips it, the instant of the change is returned. An abbreviation such as CEST may stand for an offset.
  [[nodiscard]] std::optional<Time> parse(std::string_view text) const;

  // A spreadsheet's number for a local time, such as 45352.25, to the nearest second.
  [[nodiscard]] std::optional<Time> of_day_number(double number) const;

  // Also accepts "+DURATION", which is relative to `origin`.
  [[nodiscard]] std::optional<Time> parse(std::string_view text, Time origin) const;

  // "2024-03-01T08:30:00Z", or with the zone's offset. Fractions of a second are shown where there are any.
  [[nodiscard]] std::string iso(Time time) const;
  [[nodiscard]] std::string brief(Time time) const;  // "2024-03-01 08:30"

  struct Offset {
    Duration ahead{};    // Local time minus UTC.
    Time until = never;  // When the offset next changes.
  };
  [[nodiscard]] Offset offset_at(Time time) const;
  // Returns the start of the next calendar month after `time`, in local time.
  [[nodiscard]] Time next_month(Time time) const;

 private:
  [[nodiscard]] std::optional<Time> parse_iso(std::string_view text) const;
  [[nodiscard]] std::optional<Time> parse_with_abbreviation(std::string_view text) const;

  std::string name_ = "UTC";
  DateOrder order_ = DateOrder::unknown;
  const date::time_zone* zone_ = nullptr;  // Null for UTC, which needs no database.
};

}  // namespace joulesim
