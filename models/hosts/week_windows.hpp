// LSF's time windows, as in DISPATCH_WINDOW and TIME_WINDOW.
#pragma once

#include <string>
#include <vector>

#include "text/calendar.hpp"
#include "text/setting.hpp"

namespace joulesim {

class WeekWindows {
 public:
  struct Span {
    bool open = true;
    Time until = never;  // `open` does not change before this time.
  };

  WeekWindows() = default;  // Always open.
  // Parses "19-8", "19:00-8:30" or "5:19:00-1:8:30" (day 0 is Sunday). Several may be listed or separated by spaces.
  explicit WeekWindows(const Setting& value);

  [[nodiscard]] bool always_open() const { return windows_.empty(); }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] Span at(Time time, const TimeZone& zone) const;

 private:
  // `from` is the local time since Sunday 00:00. `period` is a day or a week.
  struct Window {
    Duration from{};
    Duration length{};
    Duration period{};
  };

  std::vector<Window> windows_;
  std::string text_;
};

}  // namespace joulesim
