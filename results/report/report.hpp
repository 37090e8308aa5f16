// The report: one self-contained HTML file about a single run, a comparison or a sweep.
#pragma once

#include <string>
#include <string_view>

#include "results/compare/comparison.hpp"
#include "results/sweep/sweep.hpp"

namespace joulesim {

inline constexpr std::string_view report_opening = "<!DOCTYPE html>\n<!-- A report of joulesim";

// With `with_record`, the page also compares the first run with the schedule that its trace recorded.
std::string report_page(const Comparison& comparison, bool with_record);
// Throws InputError if no point of the sweep has values for both Pareto measures.
std::string report_page(const std::string& name, const Sweep& sweep);

}  // namespace joulesim
