// One HTML file of one run, of several or of a sweep, which needs nothing else.
#pragma once

#include <string>
#include <string_view>

#include "results/compare/comparison.hpp"
#include "results/sweep/sweep.hpp"

namespace joulesim {

inline constexpr std::string_view report_opening = "<!DOCTYPE html>\n<!-- A report of joulesim";

// `with_record` sets the first run beside what really happened.
std::string report_page(const Comparison& comparison, bool with_record);
// Throws InputError if no point has both measures.
std::string report_page(const std::string& name, const Sweep& sweep);

}  // namespace joulesim
