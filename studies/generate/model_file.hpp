// The TOML that describes a synthetic trace.
#pragma once

#include "text/setting.hpp"
#include "workloads/generate/model.hpp"

namespace joulesim {

// Returns the default job kinds, for a model that defines none.
Setting usual_kinds();

// Applies the keys of `table` to `model`, which is fitted or new, and fills in defaults for whatever is still unset.
void read_trace_model(const Setting& table, TraceModel& model);

}  // namespace joulesim
