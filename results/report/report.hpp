// One HTML file of one run or several, which needs nothing else.
#pragma once

#include <string>
#include <string_view>

#include "results/compare/comparison.hpp"

namespace joulesim {

inline constexpr std::string_view report_opening = "<!DOCTYPE html>\n<!-- A report of joulesim";

std::string report_page(const Comparison& comparison);

}  // namespace joulesim
