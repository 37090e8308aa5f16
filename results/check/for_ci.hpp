// A check's outcome in the forms that CI systems show.
#pragma once

#include <string>
#include <string_view>

#include "results/check/ruling.hpp"

namespace joulesim {

// How each begins.
inline constexpr std::string_view junit_opening = "<?xml";
inline constexpr std::string_view markdown_opening = "### joulesim check";

// A rule is a test case: a failure if it is broken, and skipped if it is inconclusive.
std::string to_junit(const CheckOutcome& outcome);
std::string to_markdown(const CheckOutcome& outcome);

}  // namespace joulesim
