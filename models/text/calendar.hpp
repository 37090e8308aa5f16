// Dates and times in a named time zone, never the machine's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "models/text/date_spellings.hpp"
#include "models/units.hpp"

namespace date {
class time_zone;  // NOLINT(readability-identifier-naming)
}

namespace joulesim {

class TimeZone {
 public:
  TimeZone() = default;  // UTC.
  // Nothing unless the system's database has that IANA name.
  static std::optional<TimeZone> named(std::string_view name);

  [[nodiscard]] const std::string& name() const { return name_; }
  // The same zone, which reads dates in that order unless it has one already.
  [[nodiscard]] TimeZone or_order(DateOrder order) const;
  [[nodiscard]] DateOrder order() const { return order_; }

  // Unix seconds, ISO 8601 from "2024-03-01" to "2024-03-01T08:30:00.5+01:00", or another usual spelling. Without an
  // offset it is local time: one that occurs twice is the earlier, and one that a clock change skips is the moment of
  // the change.
  [[nodiscard]] std::optional<Time> parse(std::string_view text) const;

  // Also "+DURATION" after `origin`.
  [[nodiscard]] std::optional<Time> parse(std::string_view text, Time origin) const;

  // "2024-03-01T08:30:00Z", or with the zone's offset. Fractions of a second are shown where there are any.
  [[nodiscard]] std::string iso(Time time) const;
  // "2024-03-01 08:30".
  [[nodiscard]] std::string brief(Time time) const;

  struct Offset {
    Duration ahead{};  // Of UTC.
    Time until = never;
  };
  [[nodiscard]] Offset offset_at(Time time) const;
  // The first local midnight after `time` that opens a month.
  [[nodiscard]] Time next_month(Time time) const;

 private:
  [[nodiscard]] std::optional<Time> parse_iso(std::string_view text) const;

  std::string name_ = "UTC";
  DateOrder order_ = DateOrder::unknown;
  const date::time_zone* zone_ = nullptr;  // Null for UTC, which needs no database.
};

}  // namespace joulesim
