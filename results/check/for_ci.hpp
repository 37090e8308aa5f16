// Formats the outcome of `joulesim check` as JUnit XML or Markdown, for CI systems.
#pragma once

#include <string>
#include <string_view>

#include "results/check/rule_result.hpp"

namespace joulesim {

// The opening words of the JUnit suite's name and of the Markdown file. They identify files that `check` wrote.
inline constexpr std::string_view junit_suite = "joulesim check";
inline constexpr std::string_view markdown_opening = "### joulesim check";

// Each rule becomes a test case, which fails if the rule is broken and is skipped if the rule is inconclusive.
std::string to_junit(const CheckOutcome& outcome);
std::string to_markdown(const CheckOutcome& outcome);

// These report a check that ended in an error. The JUnit file then has a single test case with that error.
std::string error_as_junit(std::string_view scenario, std::string_view message);
std::string error_as_markdown(std::string_view scenario, std::string_view message);

}  // namespace joulesim
