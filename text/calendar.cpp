#include "text/calendar.hpp"

#include <date/tz.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "text/parse.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

using LocalTime = date::local_time<Duration>;

std::optional<LocalTime> parse_as(const std::string& text, const std::string& layout) {
  std::istringstream in(text);
  LocalTime point;
  in >> date::parse(layout, point);
  if (in.fail() || (!in.eof() && in.peek() != std::istringstream::traits_type::eof())) return std::nullopt;
  return point;
}

constexpr std::size_t date_length = 10;

// Rewrites common variants of ISO 8601 into the one form that is parsed.
std::string normalised(std::string_view text) {
  std::string iso(text);
  if (iso[4] == '/' && iso[7] == '/') iso[4] = iso[7] = '-';
  if (iso.size() > date_length && iso[date_length] == ' ') iso[date_length] = 'T';
  if (iso.back() == 'Z') iso.replace(iso.size() - 1, 1, "+00:00");
  if (const std::size_t dot = iso.find('.'); dot != std::string::npos) {  // Digits beyond microseconds are dropped.
    const std::size_t digits = std::min(iso.find_first_not_of("0123456789", dot + 1), iso.size()) - dot - 1;
    if (digits > 6) iso.erase(dot + 7, digits - 6);
  }
  if (iso.size() > date_length + 2 && iso[date_length + 2] == ':') iso.insert(date_length + 1, "0");  // "8:00"
  return iso;
}

constexpr std::string_view to_the_second = "0000-00-00T00:00:00";

bool opens_to_the_second(std::string_view iso) {
  return std::ranges::equal(iso.substr(0, to_the_second.size()), to_the_second,
                            [](char c, char wanted) { return wanted == '0' ? is_digit(c) : c == wanted; });
}

// A fast path: each sacct record has several such timestamps, and parsing them by stream would dominate reading time.
std::optional<LocalTime> parse_plain(std::string_view iso) {
  if (iso.size() != to_the_second.size() || !opens_to_the_second(iso)) return std::nullopt;
  const auto at = [&](std::size_t first, std::size_t count = 2) {
    return static_cast<int>(parse_integer(iso.substr(first, count)).value_or(0));
  };
  const date::year_month_day day = date::year{at(0, 4)} / at(5) / at(8);
  if (!day.ok() || at(11) > 23 || at(14) > 59 || at(17) > 59) return std::nullopt;
  return date::local_days{day} + std::chrono::seconds{at(11) * 3600 + at(14) * 60 + at(17)};
}

// Picks the format by inspection, not by trial: date::parse reads an uninitialised value when %T finds no seconds.
std::string layout_of(std::string_view iso) {
  if (opens_to_the_second(iso)) return "%FT%T";
  return iso.size() > date_length ? "%FT%R" : "%F";
}

// "+01:00", "+0100", "+01" or "+1". date::parse overflows when it comes to a minus sign after an error.
std::optional<Duration> parse_offset(std::string_view text) {
  const int sign = text.front() == '-' ? -1 : 1;
  text.remove_prefix(1);
  const std::size_t colon = text.find(':');
  const std::string_view hours = text.substr(0, text.size() == 4 ? std::min<std::size_t>(colon, 2) : colon);
  const std::string_view minutes =
      hours == text ? "00" : text.substr(hours.size() + (text[hours.size()] == ':' ? 1 : 0));
  if (hours.empty() || hours.size() > 2 || minutes.size() != 2 || !std::ranges::all_of(hours, is_digit) ||
      !std::ranges::all_of(minutes, is_digit))
    return std::nullopt;
  return sign * std::chrono::minutes{60 * parse_integer(hours).value_or(0) + parse_integer(minutes).value_or(0)};
}

}  // namespace

std::optional<TimeZone> TimeZone::named(std::string_view name) {
  TimeZone zone;
  if (name == zone.name_) return zone;
  if (name == "localtime") return std::nullopt;  // The database's link to the machine's own zone.
  try {
    zone.zone_ = date::locate_zone(std::string(name));
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  zone.name_ = name;
  return zone;
}

std::optional<Time> TimeZone::parse(std::string_view text) const {
  text = trim(text);
  if (const auto number = parse_number(text)) {
    const auto since_epoch = checked_seconds(*number, latest_time.time_since_epoch());
    return since_epoch ? std::optional(Time{*since_epoch}) : std::nullopt;
  }
  if (const auto time = parse_iso(text)) return time;
  const auto respelled = respell_date(text, order_);
  return respelled ? parse_iso(*respelled) : parse_with_abbreviation(text);
}

// The zone's own abbreviations come first, since some mean different offsets in different countries.
std::optional<Time> TimeZone::parse_with_abbreviation(std::string_view text) const {
  const auto [abbreviation, rest] = split_off_zone(text);
  if (abbreviation.empty()) return std::nullopt;
  auto on_the_clock = TimeZone().parse_iso(rest);
  if (!on_the_clock) on_the_clock = TimeZone().parse_iso(respell_date(rest, order_).value_or(""));
  if (!on_the_clock) return std::nullopt;
  if (zone_ != nullptr) {
    const date::local_info info = zone_->get_info(LocalTime{on_the_clock->time_since_epoch()});
    for (const date::sys_info& reading : {info.first, info.second}) {
      if (reading.abbrev == abbreviation) return *on_the_clock - reading.offset;
    }
  }
  const auto offset = offset_of_abbreviation(abbreviation);
  return offset ? std::optional(*on_the_clock - *offset) : std::nullopt;
}

// 1 January 1970 is day 25,569.
std::optional<Time> TimeZone::of_day_number(double number) const {
  const auto local = checked_seconds(std::round((number - 25'569) * 86'400), latest_time.time_since_epoch());
  if (!local || *local < Duration{}) return std::nullopt;
  return zone_ == nullptr ? Time{*local} : Time{zone_->to_sys(LocalTime{*local}, date::choose::earliest)};
}

TimeZone TimeZone::or_order(DateOrder order) const { return order_ == DateOrder::unknown ? in_order(order) : *this; }

TimeZone TimeZone::in_order(DateOrder order) const {
  TimeZone zone = *this;
  zone.order_ = order;
  return zone;
}

std::optional<Time> TimeZone::parse_iso(std::string_view text) const {
  const auto in_zone = [&](LocalTime local) -> Time {
    return zone_ == nullptr ? Time{local.time_since_epoch()} : zone_->to_sys(local, date::choose::earliest);
  };
  if (const auto local = parse_plain(text)) return in_zone(*local);
  if (text.size() < date_length || (text[4] != '-' && text[4] != '/') ||
      !std::ranges::all_of(text.substr(0, 4), is_digit))
    return std::nullopt;
  const std::string iso = normalised(text);
  const std::size_t sign = iso.find_first_of("+-", date_length);
  const std::string on_the_clock = iso.substr(0, sign);
  const auto local = parse_as(on_the_clock, layout_of(on_the_clock));
  if (!local) return std::nullopt;
  if (sign == std::string::npos) return in_zone(*local);
  const auto offset = parse_offset(std::string_view(iso).substr(sign));
  return offset ? std::optional(Time{local->time_since_epoch() - *offset}) : std::nullopt;
}

std::optional<Time> TimeZone::parse(std::string_view text, Time origin) const {
  if (!text.starts_with('+')) return parse(text);
  const auto offset = parse_duration(text.substr(1));
  return offset ? std::optional(origin + *offset) : std::nullopt;
}

std::string TimeZone::iso(Time time) const {
  const auto show = [&](auto point) {
    return zone_ == nullptr ? date::format("%FT%TZ", point) : date::format("%FT%T%Ez", date::make_zoned(zone_, point));
  };
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  return whole == time ? show(whole) : show(time);
}

TimeZone::Offset TimeZone::offset_at(Time time) const {
  if (zone_ == nullptr) return {};
  const date::sys_info info = zone_->get_info(time);
  return {info.offset, info.end < latest_time ? Time{info.end} : never};
}

Time TimeZone::next_month(Time time) const {
  const date::year_month_day today{std::chrono::floor<date::days>(time + offset_at(time).ahead)};
  const date::local_days first{(today.year() / today.month() + date::months{1}) / 1};
  return zone_ == nullptr ? Time{first.time_since_epoch()} : Time{zone_->to_sys(first, date::choose::earliest)};
}

std::string TimeZone::brief(Time time) const {
  return date::format("%F %R", zone_ == nullptr ? LocalTime{time.time_since_epoch()} : zone_->to_local(time));
}

}  // namespace joulesim
