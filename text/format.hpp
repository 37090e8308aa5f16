// Formats numbers and quantities for people to read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/units.hpp"

namespace joulesim {

std::string format_count(std::int64_t count);                          // "28,481"
std::string format_count(std::int64_t count, std::string_view noun);   // "1 job", "2 jobs"
std::string format_amount(double value);                               // Three digits or more: "0.0123", "12,345"
std::string format_percent(double share);                              // "68.6%"
std::string format_duration(Duration duration);                        // "45 s", "2.5 h", "12 days"
std::string format_duration(Duration duration, Duration beside);       // In the unit that suits the longer one
std::string format_seconds(double seconds);                            // Like format_duration()
std::string format_energy(Joules energy);                              // "1,234 kWh"
std::string format_power(Watts power);                                 // "950 W", "1.59 kW"
std::string format_size(Bytes size);                                   // "192G"
std::string format_money(double amount, const std::string& currency);  // "12.50 EUR"
// Formats a fraction of the site's own hardware as a percentage. `share` is NaN if all hosts are in the cloud.
std::string format_own_share(double share);

}  // namespace joulesim
