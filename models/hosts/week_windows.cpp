#include "models/hosts/week_windows.hpp"

#include <algorithm>
#include <optional>

#include "text/parse.hpp"

namespace joulesim {
namespace {

constexpr Duration day = std::chrono::days{1};
constexpr Duration week = std::chrono::weeks{1};

struct Moment {
  Duration time{};
  bool has_day = false;
};

std::optional<Moment> parse_moment(std::string_view text) {
  if (text.empty() || text.ends_with(':')) return std::nullopt;
  std::vector<std::int64_t> parts;
  while (!text.empty()) parts.push_back(parse_integer(take_until(text, ":")).value_or(-1));
  const bool has_day = parts.size() == 3;
  if (parts.size() == 1) parts.push_back(0);
  if (parts.size() == 2) parts.insert(parts.begin(), 0);
  if (parts.size() > 3 || std::ranges::min(parts) < 0 || parts[0] > 6 || parts[1] > 24 || parts[2] > 59)
    return std::nullopt;
  const Duration of_day = std::chrono::hours{parts[1]} + std::chrono::minutes{parts[2]};
  return of_day <= day ? std::optional(Moment{day * parts[0] + of_day, has_day}) : std::nullopt;
}

}  // namespace

WeekWindows::WeekWindows(const Setting& value) {
  for (const Setting& item : value.items()) {
    const std::string text = item.as_text();
    for (const std::string_view word : split(text, " ()")) {
      std::string_view rest = word;
      const auto from = parse_moment(take_until(rest, "-"));
      const auto to = parse_moment(rest);
      if (!from || !to || from->has_day != to->has_day || from->time == to->time) {
        item.fail("has the malformed window " + quote(word),
                  R"(Write it like "19:00-8:00", or with days from Sunday as 0 at both ends: "5:19:00-1:8:00".)");
      }
      const Duration period = from->has_day ? week : day;
      windows_.push_back({from->time, to->time - from->time + (to->time < from->time ? period : Duration{}), period});
      text_.append(text_.empty() ? "" : " ").append(word);
    }
  }
}

WeekWindows::Span WeekWindows::at(Time time, const TimeZone& zone) const {
  if (always_open()) return {};
  constexpr Duration first_sunday = day * 3;  // 1970 began on a Thursday.
  const TimeZone::Offset offset = zone.offset_at(time);
  const Duration local = time.time_since_epoch() + offset.ahead - first_sunday;
  Span span{false, offset.until};
  for (const Window& window : windows_) {
    const Duration since_opening = ((local - window.from) % window.period + window.period) % window.period;
    const bool open = since_opening < window.length;
    span = {span.open || open, std::min(span.until, time + (open ? window.length : window.period) - since_opening)};
  }
  return span;
}

}  // namespace joulesim
