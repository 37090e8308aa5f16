// Turns the text of a scenario back into a Draft, with its comments, so that `fit` can add to it.
#pragma once

#include <string>

#include "scenario/scenario.hpp"
#include "workloads/site/draft.hpp"

namespace joulesim::fitting {

// `text` is the file `name` that `scenario` was read from. Paths become absolute, since the new file may lie elsewhere.
Draft draft_of(const ScenarioText& scenario, const std::string& text, const std::string& name);

// A time such as "+3d" counts from the first submit, which moves when the start of the log is left out.
void fix_relative_times(const TimeZone& zone, Time first_submit, Draft& draft);

}  // namespace joulesim::fitting
