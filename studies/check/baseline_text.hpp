// A baseline as a small TOML file, made for git. docs/check.md describes it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "results/check/rule.hpp"
#include "results/compare/comparison.hpp"

namespace joulesim {

inline constexpr std::string_view baseline_opening = "# A baseline of joulesim check";

// With the users and queues that the rules name.
std::string to_baseline_text(const Samples& samples, const Method& method, std::span<const Rule> rules);

// By its content. False for a file that cannot be read.
bool is_baseline_text(const std::string& path);
// Throws InputError, also if it was made by another method.
Samples read_baseline_text(const std::string& path, const Method& method);

}  // namespace joulesim
