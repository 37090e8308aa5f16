// LSF's time windows, as in DISPATCH_WINDOW and TIME_WINDOW.
#pragma once

#include <string>
#include <vector>

#include "models/text/calendar.hpp"
#include "models/text/setting.hpp"

namespace joulesim {

class WeekWindows {
 public:
  struct Span {
    bool open = true;
    Time until = never;  // Nothing changes before then.
  };

  WeekWindows() = default;  // Always open.
  // "19-8", "19:00-8:30" or "5:19:00-1:8:30", where day 0 is Sunday. Several stand in a list or between blanks.
  explicit WeekWindows(const Setting& value);

  [[nodiscard]] bool always_open() const { return windows_.empty(); }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] Span at(Time time, const TimeZone& zone) const;

 private:
  // In local time since Sunday 00:00.
  struct Window {
    Duration from{};
    Duration length{};
    Duration period{};
  };

  std::vector<Window> windows_;
  std::string text_;
};

}  // namespace joulesim
