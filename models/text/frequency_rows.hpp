// The lists in a scenario that have one row for each frequency.
#pragma once

#include <map>
#include <string_view>

#include "models/text/setting.hpp"

namespace joulesim {

// Each row is a table of `keys`, with a `ghz` that no other row has. `example` is such a row, for messages.
std::map<Frequency, const Setting*> rows_by_frequency(const Setting& list, Setting::Words keys,
                                                      std::string_view example);

}  // namespace joulesim
