// The TOML that describes a synthetic trace.
#pragma once

#include "models/text/setting.hpp"
#include "workloads/generate/model.hpp"

namespace joulesim {

// The kinds of a model that has none of its own.
Setting usual_kinds();

// Changes what `table` gives, and fills in what `model`, which is fitted or new, still lacks.
void read_trace_model(const Setting& table, TraceModel& model);

}  // namespace joulesim
