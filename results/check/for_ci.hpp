// A check's outcome in the forms that CI systems show.
#pragma once

#include <string>
#include <string_view>

#include "results/check/ruling.hpp"

namespace joulesim {

// How the name of the test suite begins, and how the Markdown does.
inline constexpr std::string_view junit_suite = "joulesim check";
inline constexpr std::string_view markdown_opening = "### joulesim check";

// A rule is a test case: a failure if it is broken, and skipped if it is inconclusive.
std::string to_junit(const CheckOutcome& outcome);
std::string to_markdown(const CheckOutcome& outcome);

// The same for a check that gave no outcome: one test case with an error.
std::string error_as_junit(std::string_view scenario, std::string_view message);
std::string error_as_markdown(std::string_view scenario, std::string_view message);

}  // namespace joulesim
