// Explains why a setting that differs between two runs had no effect on the schedule.
#pragma once

#include "results/compare/comparison.hpp"

namespace joulesim {

// Fills in SettingChange::without_effect for each setting for which the two runs show a reason.
void explain_ineffective_settings(const Side& a, const Side& b, PairComparison& contrast);

}  // namespace joulesim
