// The options of bsub, from the #BSUB lines of a job's script.
#pragma once

#include <optional>
#include <string_view>

#include "models/units.hpp"

namespace joulesim::lsf {

// The word after `option` in the script's first #BSUB line that has it. Records join a script's lines with ';'.
std::optional<std::string_view> bsub_option(std::string_view script, std::string_view option);

// The same for -gpu, whose value may have blanks within its quotes.
std::optional<std::string_view> gpu_option_in(std::string_view script);

// The arguments of `-a "eas(TAG, POLICY)"` in the script's #BSUB lines, as they stand.
struct EasOption {
  std::string_view tag;
  std::string_view policy;
};
std::optional<EasOption> eas_option(std::string_view script);

// "2.5GHz", "2500MHz" or "2500000KHz", as -freq takes it. GHz without a unit.
std::optional<Frequency> parse_frequency(std::string_view text);

// "[hours:]minutes", as -W takes it.
std::optional<Duration> parse_run_limit(std::string_view text);

}  // namespace joulesim::lsf
