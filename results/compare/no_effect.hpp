// Why a changed setting decided nothing.
#pragma once

#include "results/compare/comparison.hpp"

namespace joulesim {

// Fills in SettingChange::without_effect wherever the two runs show it.
void explain_idle_settings(const Side& a, const Side& b, Contrast& contrast);

}  // namespace joulesim
