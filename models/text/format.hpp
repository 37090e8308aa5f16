// Figures as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "models/units.hpp"

namespace joulesim {

std::string format_count(std::int64_t count);                         // "28,481"
std::string format_count(std::int64_t count, std::string_view noun);  // "1 job", "2 jobs"
std::string format_amount(double value);                              // Three digits or more: "0.0123", "12,345"
std::string format_percent(double share);                             // "68.6%"
std::string format_duration(Duration duration);                       // "45 s", "2.5 h", "12 days"
std::string format_duration(Duration duration, Duration beside);      // In the unit of the longer
std::string format_seconds(double seconds);                           // As a duration
std::string format_energy(Joules energy);                             // "1,234 kWh"
std::string format_power(Watts power);                                // "950 W", "1.59 kW"
std::string format_size(Bytes size);                                  // "192G"

}  // namespace joulesim
