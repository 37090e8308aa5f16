// The options of bsub, from the #BSUB lines of a job's script.
#pragma once

#include <optional>
#include <string_view>

#include "base/units.hpp"

namespace joulesim::lsf {

// The word after `option` in the first #BSUB line that has the option. Accounting joins a script's lines with ';'.
std::optional<std::string_view> bsub_option(std::string_view script, std::string_view option);

// Like bsub_option() for -gpu, whose quoted value may contain blanks.
std::optional<std::string_view> gpu_option_in(std::string_view script);

// The unchecked arguments of `-a "eas(TAG, POLICY)"` in the script's #BSUB lines.
struct EasOption {
  std::string_view tag;
  std::string_view policy;
};
std::optional<EasOption> eas_option(std::string_view script);

// Parses "2.5GHz", "2500MHz" or "2500000KHz", as -freq takes it. A number without a unit is in GHz.
std::optional<Frequency> parse_frequency(std::string_view text);

// "[hours:]minutes", as -W takes it.
std::optional<Duration> parse_run_limit(std::string_view text);

}  // namespace joulesim::lsf
