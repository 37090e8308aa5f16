// Physical quantities as distinct types, so that watts are never added to joules.
#pragma once

#include <chrono>
#include <cmath>
#include <compare>
#include <cstdint>

namespace joulesim {

using Duration = std::chrono::microseconds;
using Time = std::chrono::sys_time<Duration>;  // Microseconds since the Unix epoch.

// Later than every event. Also stands for a time that a record lacks.
inline constexpr Time never = Time::max();
// The length of the unit "y" in a duration: 365.25 days.
inline constexpr Duration one_year = std::chrono::hours{8766};
// Inputs stay within these bounds, so that sums of times cannot overflow.
inline constexpr Duration longest_duration = std::chrono::years{1000};
inline constexpr Time latest_time = std::chrono::sys_days{std::chrono::year{9999} / 1 / 1};

constexpr double to_seconds(Duration duration) { return static_cast<double>(duration.count()) / 1e6; }
constexpr double to_seconds(Time time) { return to_seconds(time.time_since_epoch()); }
inline Duration from_seconds(double seconds) { return Duration{std::llrint(seconds * 1e6)}; }

template <class Tag, class Rep>
struct Quantity {
  Rep value{};

  constexpr Quantity() = default;
  constexpr explicit Quantity(Rep amount) : value(amount) {}

  constexpr auto operator<=>(const Quantity&) const = default;
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity{a.value + b.value}; }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity{a.value - b.value}; }
  friend constexpr Quantity operator*(Quantity a, Rep factor) { return Quantity{a.value * factor}; }
  friend constexpr Quantity operator/(Quantity a, Rep divisor) { return Quantity{a.value / divisor}; }
  friend constexpr double operator/(Quantity a, Quantity b) {
    return static_cast<double>(a.value) / static_cast<double>(b.value);
  }
};

using Watts = Quantity<struct WattsTag, double>;
using Joules = Quantity<struct JoulesTag, double>;
using Bytes = Quantity<struct BytesTag, std::int64_t>;
using Bandwidth = Quantity<struct BandwidthTag, double>;  // Bytes per second.
// Whole kilohertz, so that equal frequencies compare equal.
using Frequency = Quantity<struct FrequencyTag, std::int32_t>;

constexpr Joules operator*(Watts power, Duration time) { return Joules{power.value * to_seconds(time)}; }

inline constexpr double joules_in_a_kwh = 3.6e6;

inline constexpr Bytes kibibyte{std::int64_t{1} << 10};
inline constexpr Bytes mebibyte{std::int64_t{1} << 20};
inline constexpr Bytes gibibyte{std::int64_t{1} << 30};
inline constexpr Bytes largest_size{std::int64_t{1} << 56};

inline constexpr double lowest_ghz = 0.001;
inline constexpr double highest_ghz = 100;
inline Frequency from_ghz(double ghz) { return Frequency{static_cast<std::int32_t>(std::lrint(ghz * 1e6))}; }
constexpr double to_ghz(Frequency frequency) { return frequency.value / 1e6; }

}  // namespace joulesim
